from kodybot.demo.server import Answer, text_file
from tests.support.wire import page, paths

TASK = "codai_recheck"


def tagged(text):
    def route(seen):
        status = 304 if seen.headers["If-None-Match"] == f'"{text}"' else 200
        return Answer(page(text), status, {"ETag": f'"{text}"'})

    return route


def found(cli):
    return {line["url"]: line["quote"] for line in cli.run("search", "pears", "--json").lines}


def test_what_is_gone_leaves_the_index_and_can_come_back(cli, serve, database):
    changes = {
        "same": {},
        "changed": {"/": tagged("ripe pears")},
        "failing": {"/": Answer(status=503)},
        "gone": {"/": Answer(status=404)},
        "reserved": {"/": Answer(page("pears"), headers={"tdm-reservation": "1"})},
        "noindex": {"/": page("pears", head='<meta name="codai-crawler" content="noindex">')},
        "no search": {"/robots.txt": text_file("User-agent: *\nContent-Signal: search=no")},
    }
    sites = {name: serve({"/": tagged("pears")}) for name in changes}
    url = {name: f"{site.url}/" for name, site in sites.items()}
    cli.crawl("codai_crawler", *url.values())
    for name, site in sites.items():
        site.routes |= changes[name]
        site.seen.clear()

    items = {item["url"]: item for item in cli.crawl(TASK).items}
    assert found(cli) == {
        url["same"]: "pears",
        url["changed"]: "ripe pears",
        url["failing"]: "pears",
    }
    assert (items[url["same"]]["status"], items[url["changed"]]["changed"]) == (304, True)
    assert "has left the index" in items[url["gone"]]["reason"]
    assert all(seen.agent.startswith("codai-search/") for s in sites.values() for seen in s.seen)

    sites["gone"].routes["/"] = tagged("pears")
    assert cli.crawl("codai_crawler", url["gone"]).item["kind"] == "page"


def test_it_takes_the_longest_unchecked_or_the_named_and_adds_nothing(cli, serve):
    site = serve({"/a": page("pears"), "/b": page("pears"), "/new": page("pears")})
    cli.crawl("codai_crawler", f"{site.url}/a", f"{site.url}/b")
    site.routes["/a"] = Answer(status=500)
    assert [list(cli.crawl(TASK, max_pages=1).by_path) for _ in range(2)] == [["/a"], ["/b"]]
    named = cli.crawl(TASK, f"{site.url}/b", f"{site.url}/new").by_path
    assert (named["/b"]["kind"], named["/new"]["reason"]) == ("checked", "it is not in the index")
    assert "/new" not in paths(site)
