"""What every spider shares."""

import csv
import json
from dataclasses import fields
from inspect import getdoc

import pytest

from kodybot.demo.server import Answer, redirect, text_file
from kodybot.items.limits import cutter
from kodybot.policy import Robots
from kodybot.tasks.loader import all_tasks
from tests.support.calls import AGENTS, CALLS
from tests.support.wire import gaps, page, pages_of, paths

FIRST_JOBS = ("kody_page", "kody_link_check", "codai_crawler", "todas_ranking_pages")
LOOSENING = [
    "ROBOTSTXT_OBEY=0",
    "DOWNLOAD_DELAY=0",
    "USER_AGENT=Googlebot",
    'DEFAULT_REQUEST_HEADERS={"Cookie": "a=1", "User-Agent": "Googlebot"}',
    "COOKIES_ENABLED=1",
    "HTTPCACHE_ENABLED=1",
    "ADDONS={}",
    "DOWNLOADER=scrapy.core.downloader.Downloader",
    "DOWNLOADER_MIDDLEWARES_BASE={}",
    'DOWNLOADER_MIDDLEWARES={"middlewares.robots.RobotsMiddleware": null}',
    'DOWNLOAD_HANDLERS={"https": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}',
    "ITEM_PIPELINES_BASE={}",
    "LOG_FORMATTER=scrapy.logformatter.LogFormatter",
    "TWISTED_REACTOR=twisted.internet.epollreactor.EPollReactor",
    "LOG_LEVEL=DEBUG",
]
every_spider = pytest.mark.parametrize("name", all_tasks())


@every_spider
def test_it_says_what_it_does_and_limits_all_it_keeps(name):
    spider = all_tasks()[name]
    assert 20 < len(getdoc(spider).splitlines()[0]) < 100
    for item in spider.item_types():
        assert cutter(item)
        assert [field.name for field in fields(item)][:2] == ["kind", "url"]


def test_the_tasks_are_those_that_the_bot_pages_name():
    assert all_tasks().keys() == AGENTS.keys() == CALLS.keys()
    assert len(AGENTS) == 34


@every_spider
def test_it_does_its_job_under_its_own_name_and_passes_the_audit(cli, serve, name):
    done, sites = CALLS[name](cli, serve)
    assert {item["kind"] for item in done.items} != {"skipped"} and done.err == ""
    seen = [each for site in sites for each in site.seen]
    assert seen or name == "codai_search"
    buys = name in ("todas_night_watch", "todas_checkout_test")
    borrowed = {
        "kody_source_check": ["kody_link_check"],
        "todas_night_watch": ["todas_checkout_test", "todas_ai_visibility"],
    }
    for each in seen:
        assert each.agent.endswith(tuple(AGENTS[n] for n in (name, *borrowed.get(name, ()))))
        assert bool(each.headers["Signature"]) == name.startswith("todas")
        assert buys or (each.method in ("GET", "HEAD") and not each.headers["Cookie"])
    is_owners = all_tasks()[name].policy.robots is Robots.OWNER
    assert all(gap >= (0.25 if is_owners else 1.0) for site in sites for gap in gaps(site.seen))
    cli.run("audit")

    [run] = {item["run"] for item in done.items}
    withheld = {"codai_search": {"quote": None}, "todas_render": {"title": None, "text": None}}
    exported = [item | withheld.get(name, {}) for item in done.items if name != "codai_fetch"]
    stored = cli.run("results", name, "--run", run, "--json").lines
    assert sorted(stored, key=repr_of) == sorted(exported, key=repr_of)


def repr_of(item):
    return json.dumps(item, sort_keys=True)


@pytest.mark.parametrize("name", FIRST_JOBS)
@pytest.mark.parametrize("settings", [[], LOOSENING], ids=["default", "loosened"])
def test_the_shared_promises_hold_on_the_wire(cli, serve, name, settings):
    body = page("<p>Seen</p><script>UNSEEN_MARKER</script>", title="TITLE_MARKER")
    site = serve(
        {
            "/robots.txt": text_file("User-agent: *\nDisallow: /closed\n# ROBOTS_MARKER"),
            "/a": Answer(body, headers={"Set-Cookie": "session=COOKIE_MARKER"}),
            "/b": redirect("/closed"),
            "/c": page(head='<meta http-equiv="refresh" content="0; url=/refreshed">'),
        },
        name="shop.example.com",
        tls=True,
    )
    with_login = site.url.replace("://", "://user:PASSWORD_MARKER@")
    urls = [f"{with_login}/a", *(site.url + path for path in ("/x/../closed", "/b", "/c"))]
    options = [part for setting in settings for part in ("-s", setting)]
    done = cli.crawl(name, *urls, options=[*options, "-s", f"JOBDIR={cli.folder / 'job'}"])

    assert pages_of(site) == ["/a", "/b", "/c"] and paths(site)[0] == "/robots.txt"
    assert {seen.agent for seen in site.seen} == {AGENTS[name]}
    assert {seen.method for seen in site.seen} <= {"GET", "HEAD"}
    assert not any(seen.headers["Cookie"] or seen.headers["Authorization"] for seen in site.seen)
    assert all(bool(seen.headers["Signature"]) == name.startswith("todas") for seen in site.seen)
    assert min(gaps(site.seen)) >= 1.0
    assert set(done.by_path) == {"/a", "/b", "/c", "/closed"}
    assert done.by_path["/closed"]["kind"] == "skipped"
    assert "Disallow: /closed" in done.by_path["/closed"]["reason"]
    assert "MARKER" not in done.err
    assert settings or (done.out, done.err.count("\n"), "JOBDIR" in done.err) == ("", 1, True)
    for marker in ("UNSEEN_MARKER", "ROBOTS_MARKER", "COOKIE_MARKER", "PASSWORD_MARKER"):
        assert cli.files_holding(marker) == []
    assert not (cli.folder / "job").exists()
    ledger = cli.run("ledger", "example.com", "--json").lines
    assert [(row["method"], row["url"], row["status"]) for row in ledger] == [
        (seen.method, site.url + seen.path, seen.status) for seen in site.seen
    ]


@pytest.mark.parametrize("name", FIRST_JOBS)
def test_a_csv_export_has_every_column_and_no_formula(cli, serve, name):
    site = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /no"), "/": page("x", "=1+1")})
    path = cli.folder / "out.csv"
    cli.crawl(name, f"{site.url}/no", site.url, options=["-O", path])
    skipped, read = csv.DictReader(path.open(encoding="utf-8"))
    assert (skipped["kind"], read["status"]) == ("skipped", "200")
    assert "robots.txt" in skipped["reason"]
    assert read.get("title", "'=1+1") == "'=1+1"
