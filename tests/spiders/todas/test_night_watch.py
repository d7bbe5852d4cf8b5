import json
from datetime import UTC, datetime, timedelta

from kodybot.config import Config
from kodybot.demo.server import Answer, redirect, text_file
from kodybot.demo.shopify.faults import HARMLESS, NIGHTLY, WEEKLY
from kodybot.storage import pauses
from kodybot.storage.opening import open_state
from kodybot.todas.store_notes import Theme, themes
from tests.support.anthropic import Anthropic
from tests.support.stores import found, items, open_shop, states
from tests.support.wire import gaps, in_turn, paths, requests

WATCH = "todas_night_watch"


def night(cli, *urls, weekly="no", **arguments):
    return cli.crawl(WATCH, *urls, weekly=weekly, **arguments)


def test_each_fault_gives_its_finding_alone_and_is_resolved_once_it_is_gone(cli, serve):
    cli.env["KODYBOT_UCP_PROFILE"] = "https://bot.invalid/ucp.json"
    shops = {fault: open_shop(cli, serve, feed=True) for fault in NIGHTLY}
    healthy = open_shop(cli, serve, feed=True)
    first = night(cli)
    assert {item["kind"] for item in first.items} == {"store", "claim"}

    for fault, shop in shops.items():
        shop.store.faults = {fault}
    second = night(cli, fail_on="critical", code=3)
    assert {fault: states(second, shop) for fault, shop in shops.items()} == {
        fault: {(check, "new")} for fault, check in NIGHTLY.items()
    }
    assert all(item["evidence"] and item["fix"] for item in second.items if "check" in item)
    assert not found(second, healthy)
    [price] = items(second, shops["feed-price"])
    assert price["url"].endswith("/products/havsmugg")
    assert "179 SEK in the feed" in price["evidence"] and "149 SEK" in price["evidence"]

    for fault, shop in shops.items():
        shop.store.faults &= {"new-theme"} & {fault}
    third = night(cli, fail_on="info")
    assert {fault: states(third, shop) for fault, shop in shops.items()} == {
        fault: {(check, "resolved")} for fault, check in NIGHTLY.items()
    }
    with open_state(Config.load(cli.env)).reading() as connection:
        assert themes(connection)[f"{healthy.url}/"] == Theme("Dawn", "15.3.0", 887, 5)


def test_on_the_wire_it_keeps_the_owners_promises(cli, serve, authority):
    closed = {"/robots.txt": text_file("User-agent: TodasBot\nDisallow: /")}
    shop = open_shop(cli, serve, routes=closed, served={"name": "shop.example.com", "tls": True})
    trial = open_shop(cli, serve, status="trial")
    off = open_shop(cli, serve, status="off")
    soon = authority.issue_cert("127.0.1.1", not_after=datetime.now(UTC) + timedelta(days=9))
    expiring = open_shop(cli, serve, served={"certificate": soon, "ip": "127.0.1.1"})
    wrong = {"certificate": authority.issue_cert("other.example.com")}
    untrusted = open_shop(cli, serve, served=wrong)
    outside = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /")})
    closed_feed = open_shop(
        cli, serve, routes={"/feed.xml": redirect(f"{outside.url}/f")}, feed=True
    )
    done = night(cli, options=["-s", "LOG_LEVEL=DEBUG", "-s", f"LOG_FILE={cli.folder / 'log'}"])

    assert not found(done, shop) and not found(done, trial) and not found(done, closed_feed)
    assert found(done, expiring) == {"certificate-expiring"}
    assert found(done, untrusted) == {"certificate-invalid"}
    assert off.seen == [] and paths(outside) == ["/robots.txt"]
    assert not [path for path in paths(trial) if "cart" in path or "checkout" in path]
    assert min(gaps(shop.seen)) >= 0.25 and all(seen.headers["Signature"] for seen in shop.seen)
    posts = [seen for seen in shop.seen if seen.method == "POST"]
    assert [p.path for p in posts] == ["/api/2026-10/graphql.json", "/api/ucp/mcp", "/cart/add.js"]
    assert json.loads(posts[1].body)["method"] == "tools/list" and b"mutation" not in posts[0].body
    purchase = shop.seen[-3:]
    assert {seen.agent for seen in purchase} == {
        "TodasBot/1.0 (Nattvakt kassaprov; +https://todas.se/robotar)"
    }
    assert [(seen.path, seen.agent) for seen in shop.seen[-6:-3]] == [
        (path, "TodasBot/1.0 (AI-synlighet; +https://todas.se/robotar)")
        for path in ("/", "/policies/refund-policy", "/policies/shipping-policy")
    ]
    assert {seen.agent for seen in shop.seen[:-6]} == {
        "TodasBot/1.0 (Nattvakt; +https://todas.se/robotar)"
    }
    assert [seen for seen in shop.seen if seen.headers["Cookie"]] == purchase[1:]
    [token] = shop.store.carts
    assert cli.files_holding(token) == cli.files_holding("drejad och glaserad") == []


def test_being_blocked_is_not_being_broken_and_resolves_nothing(cli, serve, database):
    shops = {fault: open_shop(cli, serve, "policy-empty", products=1) for fault in HARMLESS}
    passing = open_shop(cli, serve, products=1)
    passing.routes["/"] = lambda seen: (
        Answer(status=500) if len(passing.seen) == 1 else passing.store.answer(seen)
    )
    no_feed = open_shop(cli, serve, "feed-price", products=1, feed=True)
    assert not found(night(cli), passing)
    assert paths(passing)[:3] == ["/", "/collections/all", "/"]

    for fault, shop in shops.items():
        shop.store.faults = {fault}
        shop.seen.clear()
    no_feed.routes["/feed.xml"] = Answer(status=403)
    done = night(cli)
    assert not items(done, no_feed)
    for fault, shop in shops.items():
        if fault in ("challenge", "rate-limited", "rejected"):
            assert items(done, shop, "skipped") and not items(done, shop)
            assert len(shop.seen) == len(set(paths(shop))) == 3
        else:
            assert states(done, shop) == {("policy-empty", "resolved")}
    assert "/products/havsmugg.js" in paths(shops["headless"])


def test_the_sample_rotates_and_an_open_finding_is_looked_at_again(cli, serve):
    small = open_shop(cli, serve, "page-price", products=14)
    large = open_shop(cli, serve, "api-price", products=260)
    nights = [night(cli), night(cli)]
    for shop, count in ((small, 14), (large, 20)):
        assert len({path for path in paths(shop) if path.startswith("/products/")}) == count
        assert [states(done, shop) for done in nights] == [
            {("price-differs", "new")},
            {("price-differs", "open")},
        ]


def test_the_weekly_night_finds_links_scripts_and_contradictions(cli, serve):
    shops = {fault: open_shop(cli, serve, fault, products=1) for fault in WEEKLY}
    done = cli.crawl(WATCH)
    assert {fault: found(done, shop) for fault, shop in shops.items()} == {
        fault: {check} for fault, check in WEEKLY.items()
    }
    [periods] = items(done, shops["two-periods"])
    assert "Alltid 60 dagars öppet köp." in periods["evidence"]
    assert "Hos oss får du dessutom 30 dagars öppet köp." in periods["evidence"]
    assert not {"/cart", "/account/login"} & set(paths(shops["dead-link"]))

    for shop in shops.values():
        shop.store.faults.clear()
    cli.move_clock(days=6)
    assert {item["kind"] for item in cli.crawl(WATCH).items} == {"store", "claim"}
    cli.move_clock(days=7, hours=1.1)
    done = cli.crawl(WATCH)
    assert {fault: states(done, shop) for fault, shop in shops.items()} == {
        fault: {(check, "resolved")} for fault, check in WEEKLY.items()
    }


def test_only_selected_sentences_go_to_the_model(cli, serve):
    def reply(data):
        numbers = [each["number"] for each in data["sentences"] if "2–4" in each["text"]]
        pairs = [dict(first=numbers[0], second=numbers[1]), dict(first=1, second=999)]
        return {"contradictions": pairs}

    model, shop = Anthropic(cli, serve, reply), open_shop(cli, serve, products=1)
    [finding] = items(cli.crawl("todas_audit"), shop)
    assert finding["check"] == "contradiction"
    assert "Leveranstid: 2–4 vardagar." in finding["evidence"]
    assert "Leverans inom 2–4 vardagar." in finding["evidence"]
    [prompt] = model.prompts
    assert "30 dagars öppet köp" in prompt
    assert not any(text in prompt for text in ("återvunnet", "stengods", "Svensk lag", "127.0"))


def test_a_trial_is_watched_for_fourteen_nights(cli, serve):
    shop = open_shop(cli, serve, "frozen", status="trial")
    cli.move_clock(days=12)
    assert found(night(cli), shop) == {"store-frozen"}
    cli.move_clock(days=14, hours=1.1)
    shop.seen.clear()
    assert night(cli).items == []
    assert "trial of 14 nights is over" in night(cli, shop.url).item["reason"]
    assert shop.seen == []


def test_the_nightly_wait_is_shared_by_the_parts_and_starts_over_at_noon(cli, serve):
    busy = Answer(status=429, headers={"Retry-After": "1"})
    shop = open_shop(cli, serve, routes={"/": in_turn(busy)})
    with open_state(Config.load(cli.env)).writing() as tx:
        pauses.pause(tx, [pauses.Pause("127.0.0.2", "TodasBot", 119)])
        tx.execute(pauses.pauses.update().values(until=0))
    assert not found(cli.crawl("todas_health_check"), shop)
    assert requests(shop).count("GET /") == 2
    assert "120 s" in items(night(cli), shop, "skipped")[0]["reason"]
    assert requests(shop).count("GET /") == 3
    cli.move_clock(days=1, hours=1.1)
    cli.crawl("todas_health_check")
    assert requests(shop).count("GET /") == 5


def test_a_store_that_is_not_connected_is_a_wrong_call(cli, serve):
    shop, stranger = open_shop(cli, serve), serve({})
    assert "not a connected store" in night(cli, shop.url, stranger.url, code=2).err
    assert shop.seen == stranger.seen == []


def test_answers_of_the_wrong_shape_cost_no_traceback(cli, serve):
    addresses = (
        "/meta.json /search/suggest.json /api/2026-10/graphql.json /api/ucp/mcp /cart/add.js"
    )
    odd = {"products": [1, {"handle": "\ud800", "variants": [{"id": [], "price": {}}]}], "data": []}
    bodies = ("<html>", "[]", "null", json.dumps(odd), '{"errors": 1, "result": {"tools": 1}}')
    shops = [
        open_shop(
            cli, serve, products=1, routes=dict.fromkeys(where, Answer(body, type="text/json"))
        )
        for body in bodies
        for where in (addresses.split(), ("/products.json", "/.well-known/ucp", "/sitemap.xml"))
    ]
    done = night(cli)
    assert done.err == "" and all(found(done, shop) for shop in shops)
