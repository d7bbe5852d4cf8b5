from kodybot.demo.server import Answer, redirect, text_file
from tests.support.wire import page, paths

TASK = "codai_search"
AGENT = "codai-search/1.0 (+https://codai.ro; hello@codai.ro)"


def results(done):
    return {item["url"]: item for item in done.items if item["kind"] == "result"}


def test_old_copies_are_downloaded_and_each_quote_is_on_its_page(cli, serve, database):
    changes = {
        "same": {},
        "reworded": {"/": page("The ferry leaves at ten.")},
        "moved": {"/": redirect("/new"), "/new": page("The ferry leaves at noon.")},
        "failing": {"/": Answer(status=500)},
        "off topic": {"/": page("The bus runs all night.")},
        "gone": {"/": Answer(status=404)},
        "noindex": {"/": Answer(page("ferry"), headers={"X-Robots-Tag": "codai-search: noindex"})},
        "closed": {"/robots.txt": text_file("User-agent: codai-search\nDisallow: /")},
    }
    sites = {name: serve({"/": page("The ferry leaves at nine.")}) for name in changes}
    cli.crawl("codai_crawler", *(site.url for site in sites.values()))
    for name, site in sites.items():
        site.routes |= changes[name]
        site.seen.clear()

    recent = results(cli.crawl(TASK, query="ferry", max_age=3600))
    assert [item["verified"] for item in recent.values()] == [True] * len(sites)
    assert not any(site.seen for site in sites.values())

    found = results(cli.crawl(TASK, query="When does the ferry leave?", max_age=0))
    same, failing = f"{sites['same'].url}/", f"{sites['failing'].url}/"
    assert {url: (item["quote"], item["verified"]) for url, item in found.items()} == {
        same: ("The ferry leaves at nine.", True),
        f"{sites['reworded'].url}/": ("The ferry leaves at ten.", True),
        f"{sites['moved'].url}/new": ("The ferry leaves at noon.", True),
        failing: ("The ferry leaves at nine.", False),
    }
    assert found[same]["verified_at"] > recent[same]["verified_at"]
    assert found[failing]["verified_at"] == recent[failing]["verified_at"]
    assert paths(sites["same"]) == ["/robots.txt", "/"]
    assert paths(sites["closed"]) == ["/robots.txt"]
    assert {seen.agent for site in sites.values() for seen in site.seen} == {AGENT}
    assert {line["url"] for line in cli.run("search", "ferry", "--json").lines} == set(found)


def test_it_answers_with_what_it_has_when_time_is_up(cli, serve):
    slow, quick = (serve({"/": page("The ferry leaves at nine.")}) for _ in range(2))
    cli.crawl("codai_crawler", slow.url, quick.url)
    slow.routes["/"] = Answer(page("The ferry has sunk."), delay=9)
    done = cli.crawl(TASK, query="ferry", timeout=5)
    assert {url: item["verified"] for url, item in results(done).items()} == {
        f"{slow.url}/": False,
        f"{quick.url}/": True,
    }
    assert done.items[-1]["reason"] == "it was not verified within 5 s"


def test_a_call_without_a_query_says_so(cli):
    assert "query" in cli.crawl(TASK, code=2).err


def test_a_search_that_finds_nothing_says_so(cli):
    done = cli.run("crawl", "codai_search", "-a", "query=quince", "-s", "SHOW_RESULT=1")
    assert "codai_search: no results" in done.out + done.err
