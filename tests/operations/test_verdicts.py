"""One state for each client, whichever task or bot has looked."""

import json

from kodybot.demo.server import Answer, text_file
from kodybot.storage.clients import Sites
from kodybot.storage.registry import Entry
from tests.support.postgres import free_port
from tests.support.stores import open_shop, states
from tests.support.wire import links, page, paths

LINKS, ADVERTS = "kody_link_check", "kody_destination_check"


def open_findings(cli, *site):
    return {(f["check"], f["url"]) for f in cli.run("findings", *site, "--json").lines}


def report(cli, *site):
    return cli.run("report", *site, "-o", "-").out.replace("\xa0", " ")


def webhook(cli, serve):
    chat = serve({"*": "ok"})
    cli.env["KODYBOT_WEBHOOK_URL"] = f"{chat.url}/hook"
    return lambda: "\n".join(json.loads(seen.body)["text"] for seen in chat.seen)


def test_a_review_follows_own_pages_files_and_anchors_from_dead_to_mended(cli, serve, database):
    sent, flaky = webhook(cli, serve), serve({"/500": Answer(status=500)})
    off = f"http://127.0.0.1:{free_port()}/off"
    files = (
        '<link rel="stylesheet" href="/a.css"><img src="/a.png"><img src="/1.gif" width=1 height=1>'
    )
    handled = '<a href="#top">a</a><a href="#/cart">b</a><a href="#menu" data-toggle="x">c</a>'
    anchors = ("/terms#returns", "/terms#f%C3%B6rs%C3%A4ljning", "/terms#tab-2", "#nowhere")
    terms = '<h2 id="försäljning">Köp</h2><div data-tab="tab-2"></div>'
    front = links("/gone", f"{flaky.url}/500", off, *anchors) + files + handled
    site = serve({"/": front, "/terms": page(terms)})
    done = cli.crawl(LINKS, site=site.url)
    dead = {f"{site.url}/{p}" for p in ("gone", "a.css", "a.png", "terms#returns", "#nowhere")}
    assert {item["url"] for item in done.items if item["verdict"] == "dead"} == dead
    assert open_findings(cli) == {("link-dead", url) for url in dead}
    shown = report(cli, site.url)
    assert f"{site.url}/gone\n      On {site.url}/" in sent()
    assert "5 things to fix." in shown and "/terms#returns" in shown
    unconfirmed = shown.partition("<h2>Not confirmed")[2]
    assert "answered 500" in unconfirmed and "connection was refused" in unconfirmed

    site.routes |= {"/gone": page("Back"), "/terms": page(terms + '<a name="returns"></a>')}
    site.routes["/"] = front.replace('<img src="/a.png">', "")
    assert cli.crawl(LINKS, site=site.url).by_path["/gone"]["verdict"] == "alive"
    assert {url for _, url in open_findings(cli)} == {f"{site.url}/a.css", f"{site.url}/#nowhere"}
    assert (sent().count("New error: A link is dead."), sent().count("Resolved")) == (5, 3)

    site.routes["/"] = Answer(status=500)
    cli.crawl(LINKS, site=site.url)
    assert len(open_findings(cli)) == 2 and "could not be read" in report(cli)
    cli.run("block", f"{site.url}/a.css", "--bot", "kody")
    assert len(open_findings(cli)) == 1 and "a.css" not in report(cli, site.url)
    cli.run("audit")


def test_a_review_that_we_could_not_finish_is_not_green(cli, serve):
    away = serve({"/": page()}, name="away.test")
    site, there = serve({"/": links(away.url)}), cli.hosts["away.test"]
    cli.hosts["away.test"] = "fails"
    cli.crawl(LINKS, site=site.url, code=1)
    assert ">partly read<" in report(cli)
    cli.hosts["away.test"] = there
    cli.crawl(LINKS, site=site.url)
    assert ">nothing<" in report(cli)


def test_shops_on_two_ports_are_two_sites_and_a_store_s_other_host_is_its_own():
    first, second = "http://127.0.0.1:1/", "http://127.0.0.1:2/"
    shop = Entry("store", "https://www.shop.se/", hosts=["https://x.myshopify.com"])
    sites = Sites([Entry("store", first), Entry("customer", second), shop])
    assert sites.of(first) != sites.of(second)
    assert sites.of("https://x.myshopify.com/a") == sites.of("http://shop.se:81/") == "shop.se"
    assert sites.sites_with("https://x.myshopify.com/") == {"shop.se", "x.myshopify.com"}
    assert sites.of("https://blog.shop.se/") == "blog.shop.se"


def test_a_stored_answer_keeps_its_date(cli, serve):
    site = serve({"/": links(f"{serve({}).url}/old")})
    day = int(cli.crawl(LINKS, site=site.url).item["checked_at"][8:10])
    cli.move_clock(days=3)
    cli.crawl(LINKS, site=site.url)
    [found] = cli.run("findings", "--json").lines
    assert int(found["last_seen"][8:10]) == day


def test_one_404_is_one_finding_for_both_bots_and_either_resolves_it(cli, serve, database):
    sent, shop = webhook(cli, serve), open_shop(cli, serve, routes={"/ad": Answer(status=404)})
    shop.routes["/landing"], url = links("/ad"), f"{shop.url}/ad"
    cli.crawl("todas_page_audit", url)
    cli.crawl(LINKS, site=f"{shop.url}/landing", max_pages=1)
    cli.crawl(ADVERTS, url)
    assert open_findings(cli) == {("page-broken", url)} and sent().count("New") == 1
    assert "1 thing to fix." in report(cli, shop.url)

    shop.routes["/ad"] = page("Back")
    cli.crawl(ADVERTS, url)
    assert not open_findings(cli) and sent().count("Resolved") == 1
    assert "1 dead link" not in report(cli, shop.url)


def test_what_one_task_found_another_resolves(cli, serve):
    shop = open_shop(cli, serve, "no-description", "noindex")
    robots, shop.routes["/robots.txt"] = dict(shop.routes), text_file("User-agent: *\nDisallow: /")
    cli.crawl("kody_ai_access", shop.url)
    shop.routes = robots
    assert open_findings(cli) == {("ai-robots-shut-out", f"{shop.url}/robots.txt")}
    found = {check for check, _ in states(cli.crawl("todas_audit"), shop)}
    assert {"description-missing", "noindex"} <= found
    assert ("noindex", "open") in states(cli.crawl("todas_night_watch", weekly="no"), shop)
    shop.store.faults.clear()
    cli.crawl("todas_night_watch", weekly="no")
    assert not open_findings(cli)


def test_what_allows_no_second_look_is_confirmed_by_the_next_run(cli, serve):
    cart, policy = "/cart/add.js", "/policies/refund-policy"
    routes = {cart: lambda seen: None, policy: Answer(status=503)}
    lasting, passing = (open_shop(cli, serve, routes=routes) for _ in range(2))
    cli.crawl("todas_night_watch", weekly="no", fail_on="warning")
    assert paths(lasting).count(cart) == paths(lasting).count(policy) == 1
    assert report(cli).count(">not confirmed<") == 2
    assert "503" in report(cli, lasting.url).partition("<h2>Not confirmed")[2]

    passing.routes = dict(passing.store.routes)
    cli.crawl("todas_night_watch", weekly="no")
    assert open_findings(cli) == {
        ("add-to-cart-failed", f"{lasting.url}/"),
        ("page-broken", lasting.url + policy),
    }
    overview = report(cli)
    assert overview.count(">nothing<") == 1 and "not confirmed" not in overview


def test_adverts_and_robots_alert_once_and_leave_with_their_registration(cli, serve):
    sent = webhook(cli, serve)
    closed = "User-agent: GPTBot\nUser-agent: Google-Extended\nDisallow: /\n"
    site = serve({"/robots.txt": text_file(closed), "/busy": Answer(status=503)})
    gone, busy = f"{site.url}/gone", f"{site.url}/busy"
    cli.run("sites", "add", gone, busy, "--bot", "kody", "--as", "advert")
    cli.run("sites", "add", site.url, "--bot", "kody")
    assert "Gemini" in cli.crawl("kody_ai_access").item["advice"][0] and not open_findings(cli)

    assert cli.crawl(ADVERTS).by_path["/busy"]["reachable"] is None
    assert open_findings(cli) == {("advert-unreachable", gone)}
    assert "Not confirmed" in report(cli, site.url) and busy not in sent()
    assert cli.crawl(ADVERTS).by_path["/busy"]["reachable"] is False
    site.routes["/robots.txt"] = text_file("User-agent: OAI-AdsBot\nDisallow: /")
    for task in ("kody_ai_access", ADVERTS, "kody_ai_access"):
        cli.crawl(task)
    assert [sent().count(url) for url in (gone, busy, f"{site.url}/robots.txt")] == [1, 1, 1]
    assert "3 things to fix." in report(cli, site.url)

    cli.run("sites", "remove", gone, busy, "--as", "advert")
    shown = report(cli, site.url)
    assert "1 thing to fix." in shown and "/gone" not in shown
    cli.run("sites", "remove", site.url)
    cli.run("alerts")
    assert not open_findings(cli) and "Resolved" not in sent() and "127.0.0.3" not in report(cli)
