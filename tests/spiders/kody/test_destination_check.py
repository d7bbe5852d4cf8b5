from kodybot.demo.server import Answer, redirect, text_file
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.postgres import free_port
from tests.support.wire import in_turn, page, paths

TASK = "kody_destination_check"


def product(price):
    return page(f"<h1>MARKER</h1><p>{price} kr.</p><p>MARKER</p>", "MARKER", lang="da")


def closed_to(token):
    return text_file(f"User-agent: {token}\nDisallow: /")


def test_each_obstacle_is_named_and_no_page_text_is_kept(cli, serve):
    shut = serve({"/robots.txt": closed_to("*"), "/": product(1)})
    cases = [
        ({"/robots.txt": closed_to("KodyBot")}, True, "answers 200"),
        ({"/robots.txt": closed_to("GPTBot")}, True, "answers 200"),
        ({"/robots.txt": closed_to("OAI-AdsBot")}, False, "robots.txt closes it to OAI-AdsBot"),
        ({"/ad": redirect(shut.url)}, False, "the redirect's target"),
        ({"/robots.txt": Answer(status=503)}, None, "robots.txt could not be read"),
        ({"/ad": Answer(page(title="Just a moment..."), 403)}, None, "challenge"),
        ({"/ad": redirect("/account/login"), "/account/login": page("MARKER")}, False, "login"),
        ({"/ad": page("<h1>Siden blev ikke fundet</h1>MARKER")}, False, "soft 404"),
        ({"/ad": Answer(status=404)}, False, "404 Not Found"),
        ({"/ad": redirect("/ad")}, False, "loop"),
        ({"/ad": Answer(status=429)}, None, "busy"),
        ({"/ad": lambda seen: None}, False, "closed the connection"),
        ({"/ad": Answer(status=455)}, None, "refused us"),
        ({"/ad": Answer(status=403), "/robots.txt": closed_to("OAI-AdsBot")}, False, "robots.txt"),
        ({"/ad": in_turn(Answer(status=500), Answer(product(1)))}, True, "answers 200"),
        ({"/ad": Answer(status=503)}, None, "not confirmed"),
    ]
    sites = [serve({"/ad": product(249), **routes}) for routes, *_ in cases]
    off = f"http://127.0.0.1:{free_port()}/"
    done = cli.crawl(TASK, off, *(f"{site.url}/ad" for site in sites), options=DEBUG)
    items = {item["url"]: item for item in done.items}
    for site, (_, reachable, reason) in zip(sites, cases, strict=True):
        item = items[f"{site.url}/ad"]
        assert item["reachable"] is reachable and reason in item["reason"], item
        assert all(seen.agent.endswith("/bot; destinationstjek)") for seen in site.seen)
    assert items[off]["reachable"] is False
    assert paths(sites[0]) == ["/ad", "/robots.txt"] and paths(sites[7]) == ["/ad"]
    assert items[f"{sites[3].url}/ad"]["chain"] == [
        {"url": f"{sites[3].url}/ad", "status": 301},
        {"url": f"{shut.url}/", "status": 200},
    ]
    assert_not_kept(cli, done)


def test_a_new_price_is_reported_also_after_an_outage(cli, serve):
    site = serve({"/ad": product(249)})
    cli.run("sites", "add", f"{site.url}/ad", "--bot", "kody", "--as", "advert")
    first = cli.crawl(TASK).item
    assert (first["prices"][0]["amount"], first["changes"]) == ("249", [])
    site.routes["/ad"] = Answer(status=500)
    assert cli.crawl(TASK, fail_on="error", code=3).item["changes"] == [
        "it was reachable and is now not reachable",
        "the status changed from 200 to 500",
    ]
    site.routes["/ad"] = product(299)
    assert "the price changed from 249 DKK to 299 DKK" in cli.crawl(TASK).item["changes"]
