import itertools

from kodybot.demo.server import Answer, redirect, text_file
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.postgres import free_port
from tests.support.wire import links, page, requests

TASK = "kody_link_check"


def by_method(head, get):
    return lambda seen: Answer(status=head if seen.method == "HEAD" else get)


def test_each_answer_gets_its_verdict_with_no_more_requests_than_promised(cli, serve):
    cases = [
        (page(), "alive", 200, "HEAD"),
        (redirect("/new"), "redirected", 301, "HEAD"),
        (by_method(405, 200), "alive", 200, "HEAD GET"),
        (by_method(404, 200), "alive", 200, "HEAD GET"),
        (by_method(404, 404), "dead", 404, "HEAD GET"),
        (by_method(410, 410), "dead", 410, "HEAD GET"),
        (by_method(403, 403), "unknown", 403, "HEAD GET"),
        (by_method(500, 503), "unknown", 503, "HEAD GET"),
        (Answer(status=404, headers={"cf-mitigated": "challenge"}), "unknown", 404, "HEAD GET"),
        (Answer(status=429), "unknown", 429, "HEAD"),
        (lambda seen: None, "unknown", None, "HEAD"),
    ]
    sites = [serve({"/": route}) for route, *_ in cases]
    items = {item["url"]: item for item in cli.crawl(TASK, *(site.url for site in sites)).items}
    for site, (_, verdict, status, methods) in zip(sites, cases, strict=True):
        item = items[f"{site.url}/"]
        assert (item["kind"], item["verdict"], item["status"]) == ("link", verdict, status)
        assert requests(site) == ["GET /robots.txt", *(f"{m} /" for m in methods.split())]
    assert items[f"{sites[1].url}/"]["location"] == f"{sites[1].url}/new"


def test_a_site_that_is_down_is_unknown_not_dead(cli):
    item = cli.crawl(TASK, f"http://127.0.0.1:{free_port()}/").item
    assert (item["kind"], item["verdict"]) == ("skipped", "unknown")
    assert "refused" in item["reason"]


def test_the_body_of_the_get_is_not_read(cli, serve):
    endless = Answer(itertools.repeat(b"MARKER" * 1000))
    site = serve({"/": lambda seen: Answer(status=405) if seen.method == "HEAD" else endless})
    assert cli.crawl(TASK, site.url).item["verdict"] == "alive"


def test_after_a_429_nothing_more_goes_to_the_site_in_this_review(cli, serve):
    blog = serve({"*": page()}, name="blog.shop.test")
    site = serve({"/a": Answer(status=429), "*": page()}, name="shop.test")
    done = cli.crawl(TASK, f"{site.url}/a", f"{site.url}/b", f"{blog.url}/c")
    assert requests(site) == ["GET /robots.txt", "HEAD /a"] and blog.seen == []
    assert [item["kind"] for item in done.items] == ["link", "skipped", "skipped"]

    again = cli.crawl(TASK, f"{site.url}/a", f"{site.url}/b")
    assert [(i["verdict"], i["stored"]) for i in again.items] == [
        ("unknown", True),
        ("alive", False),
    ]


def test_a_link_asked_this_week_gives_its_stored_answer_with_its_age(cli, serve):
    site = serve({"/": page()})
    first = cli.crawl(TASK, site.url, f"{site.url}/#top").item
    cli.move_clock(days=6)
    stored = cli.crawl(TASK, site.url).item
    assert (stored["verdict"], stored["checked_at"]) == ("alive", first["checked_at"])
    assert stored["stored"] and stored["age_seconds"] // 86400 == 6
    assert len(site.seen) == 2
    cli.move_clock(days=7, hours=1)
    assert not cli.crawl(TASK, site.url).item["stored"]
    assert requests(site).count("HEAD /") == 2


def test_processes_that_ask_at_once_send_one_request_between_them(cli, serve, database):
    site = serve({"/": Answer(status=404, delay=0.5)})
    runs = [cli.start_crawl(TASK, site.url) for _ in range(3)]
    assert [run.wait().item["verdict"] for run in runs] == ["dead"] * 3
    assert requests(site) == ["GET /robots.txt", "HEAD /", "GET /"]


def test_a_review_checks_each_link_once_and_names_the_pages_it_stands_on(cli, serve):
    other = serve({"/moved": redirect("/new")})
    asleep = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 86400")})
    slow = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 2"), "*": page()})
    away = [f"{other.url}/dead", f"{other.url}/moved", f"{asleep.url}/zzz"]
    site = serve(
        {
            "/": links("/om", "mailto:a@b.test", "/?add-to-cart=1", *away) + "MARKER",
            "/om": links(f"{away[0]}#top", "/gone", f"{slow.url}/1", f"{slow.url}/2"),
        }
    )
    done = cli.crawl(TASK, site=site.url, max_wait=3, fail_on="error", options=DEBUG, code=3)
    items = done.by_path
    assert len(done.items) == len(items)
    assert {path: item["verdict"] for path, item in items.items()} == {
        **dict.fromkeys(("/om", "/1"), "alive"),
        **dict.fromkeys(("/dead", "/gone"), "dead"),
        **dict.fromkeys(("/zzz", "/2", "/?add-to-cart=1"), "unknown"),
        "/moved": "redirected",
    }
    assert items["/dead"]["found_on"] == [f"{site.url}/", f"{site.url}/om"]
    assert items["/zzz"]["found_on"] == [f"{site.url}/"]
    assert "Crawl-delay" in items["/zzz"]["reason"] and "max_wait" in items["/2"]["reason"]
    assert requests(other) == ["GET /robots.txt", "HEAD /dead", "GET /dead", "HEAD /moved"]
    assert [(seen.method, seen.path) for seen in site.seen if "linktjek" not in seen.agent] == [
        ("GET", path) for path in ("/robots.txt", "/", "/om", "/gone", "/sitemap.xml")
    ]
    assert_not_kept(cli, done)
    cli.run("audit")
    assert cli.crawl(TASK, away[0]).item["found_on"] == []


def test_a_review_of_registered_customers_stops_at_max_pages_and_at_a_429(cli, serve):
    large = serve({"/": links("/a", "/b"), "/a": links("/c"), "*": page()})
    busy = serve({"/": links("/x", "/y"), "/x": Answer(status=429)})
    for site in (large, busy):
        cli.run("sites", "add", site.url, "--bot", "kody")
    done = cli.crawl(TASK, max_pages=2)
    assert requests(large)[1:] == ["GET /", "GET /a", "HEAD /a", "HEAD /b", "HEAD /c"]
    assert requests(busy)[1:] == ["GET /", "GET /x"]
    assert done.by_path["/y"]["verdict"] == "unknown" and "max_pages=2" in done.err
