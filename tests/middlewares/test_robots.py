import pytest

from kodybot.demo.server import Answer, redirect, text_file
from tests.support.wire import gaps, page, pages_of, paths

CLOSED = "User-agent: *\nDisallow: /"
FAILURES = (404, 401, 403, 429, 500, 503, "hang-up")


@pytest.mark.parametrize(
    ("task", "read_after"),
    [
        ("kody_page", {404, 401, 403}),
        ("codai_crawler", {404, 401, 403}),
        ("todas_ranking_pages", set(FAILURES)),
        ("trial_study", {404, 401, 403}),
    ],
)
def test_each_bot_reads_a_failed_robots_txt_its_own_way(cli, serve, task, read_after):
    sites = {
        failure: serve(
            {
                "/robots.txt": (lambda _: None)
                if failure == "hang-up"
                else Answer(CLOSED, failure),
                "/": page(),
            }
        )
        for failure in FAILURES
    }
    done = cli.crawl(task, *(site.url for site in sites.values()))
    for failure, site in sites.items():
        assert paths(site)[0] == "/robots.txt" not in paths(site)[1:], failure
        assert pages_of(site) == ["/"] if failure in read_after else len(site.seen) == 1, failure
    assert sum(item["kind"] == "skipped" for item in done.items) == len(FAILURES) - len(read_after)


def test_a_challenge_on_robots_txt_only_makes_it_unreadable_for_todasbot(cli, serve):
    challenge = Answer(CLOSED, 429, {"cf-mitigated": "challenge", "Retry-After": "1"})
    site = serve({"/robots.txt": challenge, "/": page()})
    assert cli.crawl("todas_ranking_pages", site.url).item["status"] == 200
    assert paths(site) == ["/robots.txt", "/"]


def test_only_the_exact_token_selects_a_group(cli, serve):
    part = serve({"/robots.txt": text_file(f"User-agent: Kody\nAllow: /\n{CLOSED}")})
    version = serve({"/robots.txt": text_file(f"User-agent: kodybot/1.0\nAllow: /\n{CLOSED}")})
    cli.crawl("kody_page", part.url, version.url)
    assert (paths(part), paths(version)) == (["/robots.txt"], ["/robots.txt", "/"])


def test_an_answer_is_reused_across_runs_for_a_day_and_no_longer(cli, serve):
    site = serve({"/robots.txt": text_file(CLOSED), "/": page()})
    cli.crawl("kody_page", site.url)
    site.routes["/robots.txt"] = text_file("")
    cli.move_clock(hours=23)
    assert cli.crawl("kody_link_check", site.url).item["kind"] == "skipped"
    assert paths(site) == ["/robots.txt"]
    cli.move_clock(hours=24)
    assert cli.crawl("kody_page", site.url).item["kind"] == "page"


def test_a_failure_is_asked_once_in_a_run_and_again_in_the_next(cli, serve):
    site = serve({"/robots.txt": Answer(status=503), "*": page()})
    assert "503" in cli.crawl("kody_page", site.url, f"{site.url}/b").items[1]["reason"]
    del site.routes["/robots.txt"]
    cli.crawl("kody_page", site.url)
    assert paths(site) == ["/robots.txt", "/robots.txt", "/"]


def test_each_origin_has_its_own_file_and_every_hop_is_checked(cli, serve):
    closed = serve({"/robots.txt": text_file(CLOSED)}, name="shop.test", tls=True, ip="127.0.0.9")
    start = serve({"/": redirect(f"{closed.url}/page")}, name="shop.test", ip="127.0.0.9")
    assert f"{closed.url}/page" in cli.crawl("kody_page", start.url).item["reason"]
    assert (paths(start), paths(closed)) == (["/robots.txt", "/"], ["/robots.txt"])
    assert min(gaps(start.seen + closed.seen)) >= 1.0


def test_a_redirected_file_binds_the_origin_that_was_asked(cli, serve):
    elsewhere = serve({"/rules": text_file(CLOSED)})
    site = serve({"/robots.txt": redirect(f"{elsewhere.url}/rules")})
    assert cli.crawl("kody_link_check", site.url).item["kind"] == "skipped"
    assert (paths(site), paths(elsewhere)) == (["/robots.txt"], ["/rules"])


def test_the_start_of_an_endless_file_is_obeyed(cli, serve):
    def endless():
        yield CLOSED.encode() + b"\n"
        while True:
            yield b"# filler\n" * 1000

    site = serve({"/robots.txt": Answer(endless(), type="text/plain")})
    assert "Disallow" in cli.crawl("todas_ranking_pages", site.url).item["reason"]


@pytest.mark.parametrize(
    ("task", "asked", "least", "most"),
    [
        ("kody_link_check", "2,5", 2.5, 60),
        ("codai_crawler", "0.1", 1, 60),
        ("codai_crawler", "3", 3, 60),
        ("codai_crawler", "3600", 10, 60),
    ],
)
def test_crawl_delay_counts_from_the_request_that_announced_it(
    cli, serve, task, asked, least, most
):
    site = serve({"/robots.txt": text_file(f"User-agent: *\nCrawl-delay: {asked}"), "/": page()})
    cli.crawl(task, site.url)
    assert pages_of(site) == ["/"] and all(least <= gap < most for gap in gaps(site.seen))


def test_a_huge_crawl_delay_leaves_links_unchecked(cli, serve):
    site = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 1e9")})
    assert "Crawl-delay" in cli.crawl("kody_link_check", site.url).item["reason"]
    assert paths(site) == ["/robots.txt"]


def test_the_owners_mandate_holds_on_the_stores_hosts_only(cli, serve):
    other = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /closed"), "*": page()})
    store = serve(
        {
            "/robots.txt": text_file(CLOSED),
            "/cart": redirect("/checkout"),
            "/checkout": redirect(f"{other.url}/closed"),
            "/away": redirect(f"{other.url}/open"),
        }
    )
    cli.crawl("trial_owner", f"{store.url}/cart", f"{store.url}/away")
    assert (paths(store), paths(other)) == (
        ["/cart", "/checkout", "/away"],
        ["/robots.txt", "/open"],
    )
    assert min(gaps(store.seen)) >= 0.25 and min(gaps(other.seen)) >= 1.0
    assert [seen.headers["Cookie"] for seen in store.seen + other.seen] == ["cart=1"] * 3 + [
        None
    ] * 2
