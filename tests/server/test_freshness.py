from concurrent.futures import ThreadPoolExecutor

from kodybot.demo.server import Answer
from tests.support.serving import serving
from tests.support.wire import gaps, links, page, pages_of, wait_until


def test_recent_copies_do_and_old_ones_are_verified_once_if_need_be_afterwards(cli, serve):
    deleted = [f"/{n}" for n in range(5)]
    site = serve({"/": links(*deleted), **{path: page(f"pears {path}") for path in deleted}})
    slow, failing = serve({"/": page("plums")}), serve({"/": page("quinces")})
    cli.crawl("codai_crawler", site.url, slow.url, failing.url)
    site.routes, slow.routes["/"] = {}, Answer(page("ripe plums"), delay=3)
    failing.routes["/"] = Answer(status=500)
    for each in (site, slow, failing):
        each.seen.clear()

    def search(query, **params):
        return server.http.get("/search", params=dict(q=query, **params)).json()

    with serving(cli) as server:
        assert [result["verified"] for result in search("pears")["results"]] == [True] * 5
        assert site.url in server.http.get("/?q=pears").text and site.seen == []
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda _: search("plums", max_age=0), range(4)))
        assert [each["results"][0]["quote"] for each in answers] == ["ripe plums"] * 4
        assert pages_of(slow) == ["/"]

    cli.move_clock(days=2)
    with serving(cli) as server:
        answer = search("pears", limit=3, timeout=0)
        assert [result["verified"] for result in answer["results"]] == [False] * 3
        wait_until(lambda: len(pages_of(site)) == 5)
        assert search("pears", timeout=10)["results"] == []
        assert sorted(pages_of(site)) == deleted and min(gaps(site.seen)) >= 1

        for _ in range(2):
            assert "500" in search("quinces", timeout=10)["skipped"][0]["reason"]
        assert pages_of(failing) == ["/"]
        # It stops although a download is under way.
        search("plums", timeout=0)
    assert "WARNING" not in server.log and "ERROR" not in server.log
