import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from kodybot.demo import sites
from kodybot.demo.server import Answer, redirect, text_file
from tests.support.wire import gaps, in_turn, links, page, paths, wait_until

TASK = "codai_crawler"
CONTROL = ["/robots.txt", "/.well-known/tdmrep.json"]


def found(cli, query):
    return [result["url"] for result in cli.run("search", query, "--json").lines]


def test_a_crawled_site_can_be_searched_and_is_not_downloaded_twice(cli, serve, database):
    site = serve(sites.news())
    cli.crawl(TASK, site.url)
    assert found(cli, "cand se redeschid podurile?")[0] == f"{site.url}/podul"
    before = len(site.seen)

    assert cli.crawl(TASK).items == []
    assert cli.crawl(TASK, f"{site.url}/podul").item["kind"] == "unchanged"
    assert [(seen.path, seen.status) for seen in site.seen[before:]] == [("/podul", 304)]
    assert found(cli, "autobuzele") == [f"{site.url}/podul"]


def test_due_pages_are_revisited_conditionally_and_changes_are_indexed(cli, serve):
    date = "Fri, 01 Jan 2021 00:00:00 GMT"
    site = serve({"/": Answer(page("walnuts"), headers={"Last-Modified": date})})
    cli.crawl(TASK, site.url)
    site.routes["/"] = page("almonds")
    cli.move_clock(days=2)
    cli.crawl(TASK)
    assert site.seen[-1].headers["If-Modified-Since"] == date
    assert (found(cli, "walnuts"), found(cli, "almond")) == ([], [f"{site.url}/"])


def test_it_follows_html_pages_of_the_given_site_only(cli, serve):
    other, blog = serve({"*": page()}), serve({"/": page()}, name="blog.news.test")
    hrefs = (
        "/a",
        "a#x",
        "/x/../a",
        "/report.PDF",
        "/data",
        "/away",
        "mailto:a@b.c",
        other.url,
        blog.url,
    )
    site = serve(
        {
            "/": links(*hrefs) + '<a rel="nofollow" href="/ad">ad</a>',
            "/a": page('<a href="/hidden">x</a>', head='<meta name="robots" content="nofollow">'),
            "/data": Answer("MARKER", type="text/plain"),
            "/away": redirect(other.url),
        },
        name="news.test",
    )
    cli.crawl(TASK, site.url)
    assert paths(site) == [*CONTROL, "/", "/a", "/data", "/away"]
    assert paths(blog) == [*CONTROL, "/"] and other.seen == []
    assert cli.files_holding("MARKER") == []


def test_noindex_and_reserved_pages_are_stored_nowhere(cli, serve):
    def marked(head="", headers=None, word="MARKER"):
        return Answer(page(word, title=word, head=head), headers=headers or {})

    kept_out = [
        marked('<META NAME="Robots" CONTENT="NoIndex, follow">'),
        marked('<meta name="codai-crawler" content="none">'),
        marked('<meta name="tdm-reservation" content="1">'),
        marked(headers={"X-Robots-Tag": ["noindex", "noarchive"]}),
        marked(headers={"X-Robots-Tag": "codai-crawler: noindex"}),
        marked('<meta name="tdm-reservation" content="0">', {"TDM-Reservation": "1"}),
    ]
    let_in = [
        marked('<meta name="googlebot" content="noindex">', word="welcome"),
        marked(headers={"X-Robots-Tag": "max-image-preview:none"}, word="welcome"),
        marked(headers={"tdm-reservation": "0"}, word="welcome"),
    ]
    urls = [serve({"/": answer}).url for answer in kept_out + let_in]
    done = cli.crawl(TASK, *urls, options=["-L", "DEBUG"])
    assert sorted(found(cli, "welcome")) == sorted(f"{url}/" for url in urls[len(kept_out) :])
    assert cli.files_holding("MARKER") == [] and "MARKER" not in done.err


def test_a_page_leaves_the_index_for_a_lasting_reason_only(cli, serve):
    changes = {
        "gone": ("/", Answer(status=410)),
        "noindex": ("/", page("pears", head='<meta name="robots" content="noindex">')),
        "closed": ("/robots.txt", text_file("User-agent: codai-crawler\nDisallow: /")),
        "failing": ("/", Answer(status=500)),
        "robots failing": ("/robots.txt", Answer(status=503)),
    }
    served = {name: serve({"/": page("pears")}) for name in changes}
    cli.crawl(TASK, *(site.url for site in served.values()))
    for name, (path, route) in changes.items():
        served[name].routes[path] = route
    cli.move_clock(days=2)
    cli.crawl(TASK)
    assert set(found(cli, "pears")) == {f"{served[n].url}/" for n in ("failing", "robots failing")}


def test_the_index_keeps_60000_characters_of_readable_text(cli, serve):
    text = "".join(f"<p>This is sentence number {n} of a long report.</p>" for n in range(2000))
    site = serve({"/": page(f"<nav>MENU_MARKER</nav><main>{text}<p>END_MARKER</p></main>")})
    assert len(cli.crawl(TASK, site.url).item["text"]) == 60_000
    assert cli.files_holding("MARKER") == []


@pytest.mark.parametrize("most", [1, 5])
def test_max_pages_is_exact_and_the_next_run_carries_on(cli, serve, most):
    served = [serve({"*": links("/a", "/b"), "/robots.txt": text_file("")}) for _ in range(3)]

    def pages():
        return [site.url + path for site in served for path in paths(site) if path not in CONTROL]

    cli.crawl(TASK, *(site.url for site in served), max_pages=most)
    assert len(pages()) == most
    cli.crawl(TASK)
    assert len(pages()) == len(set(pages())) == 9


def test_a_redirects_target_is_fetched_once_and_a_moved_site_is_crawled(cli, serve):
    new = serve(
        {"/": links("/old", "/a", "/older"), "/old": redirect("/a"), "/older": redirect("/a")}
    )
    new.routes["/a"] = page("quinces")
    moved = serve({"/": redirect(new.url)})
    cli.crawl(TASK, moved.url)
    assert paths(new) == [*CONTROL, "/", "/old", "/a", "/older"]
    assert found(cli, "quinces") == [f"{new.url}/a"]


def test_after_a_429_the_rest_of_the_site_waits_for_the_next_run(cli, serve):
    site = serve({"/": links("/a", "/b"), "/a": Answer(status=429), "/b": page()})
    cli.crawl(TASK, site.url)
    assert paths(site) == [*CONTROL, "/", "/a"]
    site.routes["/a"] = page()
    assert list(cli.crawl(TASK).by_path) == ["/b", "/a"]
    assert site.seen[4].at - site.seen[3].at >= 4


def test_two_processes_share_a_frontier(cli, serve, database):
    site = serve({"*": links(*(f"/{n}" for n in range(8))), "/robots.txt": text_file("")})
    cli.crawl(TASK, site.url, max_pages=1)
    runs = [cli.start_crawl(TASK) for _ in range(2)]
    assert sum(len(run.wait().items) for run in runs) == 8
    assert len(site.seen) == len(set(paths(site))) == 11
    assert min(gaps(site.seen)) >= 1.0


def test_a_killed_crawl_resumes_with_nothing_lost(cli, serve):
    site = serve({"/": links("/a", "/b"), "/a": Answer(page("figs"), delay=1), "/b": page("figs")})
    run = cli.start_crawl(TASK, site.url)
    wait_until(lambda: "/a" in paths(site))
    run.process.kill()
    run.wait(code=-9)
    cli.crawl(TASK)
    assert sorted(found(cli, "figs")) == [f"{site.url}/a", f"{site.url}/b"]


def test_a_long_retry_after_outlasts_the_run_and_a_short_one_is_waited_out(cli, serve, database):
    def busy(status, seconds):
        first = Answer(status=status, headers={"Retry-After": seconds})
        return serve({"/": links("/a", "/b"), "/a": in_turn(first, page()), "/b": page()})

    short, long, limited = busy(503, "5"), busy(503, "7200"), busy(429, "7200")
    cli.crawl(TASK, short.url, long.url, limited.url)
    assert paths(short) == [*CONTROL, "/", "/a", "/a", "/b"] and gaps(short.seen)[3] >= 5
    assert "left alone until" in cli.crawl(TASK, f"{long.url}/b").item["reason"]
    assert cli.crawl(TASK).items == []
    assert paths(long) == paths(limited) == [*CONTROL, "/", "/a"]


def test_a_site_can_reserve_pages_or_refuse_search_outside_its_html(cli, serve):
    def site(path, text):
        routes = {"/": links("/open/a", "/b"), "/open/a": page("plums"), "/b": page("plums")}
        return serve(routes | {path: text_file(text)})

    rules = [
        {"location": "/open/*", "tdm-reservation": 0},
        {"location": "/", "tdm-reservation": 1},
    ]
    reserved = site(CONTROL[1], json.dumps(rules))
    refusing = site("/robots.txt", "User-agent: *\nContent-Signal: search=no\nAllow: /")
    later = site("/robots.txt", "User-agent: *\nContent-Signal: search=yes, ai-train=no")
    cli.crawl(TASK, reserved.url, refusing.url, later.url)
    assert paths(reserved) == [*CONTROL, "/", "/open/a"] and paths(refusing) == ["/robots.txt"]
    assert len(found(cli, "plums link")) == 4

    later.routes[CONTROL[1]] = text_file('[{"location": "/b$", "tdm-reservation": 1}]')
    cli.move_clock(days=2)
    cli.crawl(TASK)
    assert sorted(found(cli, "plums")) == [f"{reserved.url}/open/a", f"{later.url}/open/a"]


def test_snippet_limits_and_dates_reach_the_results(cli, serve):
    text = "<p>Medlars ripen late. They are eaten soft.</p>"
    soon = format_datetime(datetime.now(UTC) + timedelta(days=1))
    linked_data = '{"datePublished": "2020-05-01", "dateModified": "2021-06-02T10:00:00Z"}'
    heads = {
        "none": '<meta name="robots" content="nosnippet">',
        "short": '<meta name="codai-crawler" content="max-snippet:20">',
        "soon": f'<meta name="robots" content="unavailable_after: {soon}">',
        "past": '<meta name="robots" content="unavailable_after: 2020-01-01">',
        "dated": f'<script type="application/ld+json">{linked_data}</script>',
    }
    body = f"{text}<p><span data-nosnippet>Medlars MARKER</span></p>"
    urls = {serve({"/": page(body, head=head)}).url + "/": name for name, head in heads.items()}

    def results():
        return {urls[line["url"]]: line for line in cli.run("search", "medlar", "--json").lines}

    cli.crawl(TASK, *urls)
    shown = results()
    assert set(shown) == {"none", "short", "soon", "dated"} and cli.files_holding("MARKER") == []
    assert (shown["none"]["quote"], shown["short"]["quote"]) == ("", "Medlars ripen late.")
    assert shown["dated"]["published_at"] == "2020-05-01T00:00:00+00:00"
    assert shown["dated"]["changed_at"] == "2021-06-02T10:00:00+00:00"
    cli.move_clock(days=2)
    assert set(results()) == {"none", "short", "dated"}


def test_new_rules_are_matched_against_indexed_pages_without_holding_the_database(cli, serve):
    site = serve({"/robots.txt": text_file(""), "*": page("pears")})
    cli.crawl("codai_crawler", site.url)
    urls = [f"{site.url}/a/filter{n}/b.html" for n in range(1497, 21_497)]
    with closing(sqlite3.connect(cli.home / "kodybot.sqlite3", timeout=5)) as other:
        with other:
            other.executemany(
                "INSERT INTO frontier (url, site, is_sitemap, depth, due_at, failures, digest) "
                "VALUES (?, '127.0.0.2', 0, 0, 1e10, 0, 1)",
                zip(urls),
            )
        rules = "".join(f"Disallow: /*/filter{n}/*.html\n" for n in range(1500))
        site.routes["/robots.txt"] = text_file(f"User-agent: *\n{rules}")
        cli.move_clock(days=2)
        run = cli.start_crawl("codai_crawler")
        while run.process.poll() is None:
            with other:
                other.execute("BEGIN IMMEDIATE")
            time.sleep(0.1)
    assert [item["url"] for item in run.wait().items if item["kind"] == "skipped"] == urls[:3]
