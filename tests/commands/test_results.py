import csv
import io
import json
from datetime import UTC, datetime, timedelta

from kodybot.storage.opening import open_state
from tests.support.serving import WITH_KEY, serving
from tests.support.stored import finding, found
from tests.support.wire import page


def test_every_run_is_read_back_until_a_block(cli, serve, database):
    one, two = serve({"/": page("First", "=1+1")}), serve({"/": page("Other")})
    first = cli.crawl("kody_page", one.url, two.url, "ftp://x", _job="night").items
    one.routes["/"] = page("Second")
    second = cli.crawl("kody_page", one.url, options=["-O", cli.folder / "out.csv"]).items
    cli.crawl("codai_fetch", one.url)
    asked = len(one.seen)

    def results(*options):
        return cli.run("results", *options, "--json").lines

    assert {item["run"] for item in first} == {"night"}
    assert results("kody_page") == results() == first + second
    assert results("--run", "night") == first and results("kody_page", "--run", "last") == second
    assert [item["text"] for item in results("--site", one.url)] == ["First", "Second"]
    assert results("--since", (datetime.now(UTC) + timedelta(days=1)).date()) == []
    as_csv = cli.run("results", "--run", second[0]["run"], "--csv").out
    assert as_csv == (cli.folder / "out.csv").read_text()
    rows = csv.DictReader(io.StringIO(cli.run("results", "--site", one.url, "--csv").out))
    assert next(rows)["title"] == "'=1+1"
    assert "run night" in cli.run("results", "kody_page").out
    assert "stores nothing" in cli.run("results", "codai_fetch").out
    for wrong in (["kody_pag"], ["--run", "nigh"], ["--site", ""], [""]):
        cli.run("results", *wrong, code=2)
    assert len(one.seen) == asked

    again = cli.crawl("kody_page", two.url, _job="night").items
    assert again[0]["run"] == "night.2" and results("--run", "night") == again
    cli.run("block", one.url, "--bot", "kody")
    assert one.url not in json.dumps(results()) and len(results()) == 3


def test_the_crawler_s_text_is_in_the_index_alone(cli, serve):
    site = serve({"/": page("Quinces are ripe.", "Quinces")})
    [indexed] = cli.crawl("codai_crawler", site.url).items
    assert cli.run("results", "--json").lines == [indexed]
    site.routes["/"] = page("Quinces", head="<meta name=robots content=noindex>")
    cli.crawl("codai_recheck")
    assert "Quinces" not in cli.run("results", "--json").out
    assert "kodybot.sqlite3" not in cli.files_holding("Quinces")


def test_a_program_with_a_key_pages_through_runs_results_and_findings(cli, serve, database):
    sites = [serve({"/": page(f"Site {n}")}) for n in range(5)]
    items = cli.crawl("kody_page", *(site.url for site in sites), _job="job1").items
    cli.crawl("kody_page", _job="job2", max_page=3, code=2)
    found(open_state(database), *(finding(path=f"{n}", check=f"check-{n}") for n in range(3)))
    other = "https://other.example/"
    found(open_state(database), finding("check-3", "", "critical", other), site=other)
    cli.run("findings", "ack", "2")

    def every(address, name):
        while address:
            answer = served.http.get(address, headers=WITH_KEY).raise_for_status().json()
            assert len(answer[name]) <= 2
            yield from answer[name]
            address = answer["next"]

    def status(address):
        return served.http.get(address, headers=WITH_KEY).status_code

    with serving(cli) as served:
        assert list(every("/results?run=job1&limit=2", "results")) == items
        runs = [(run["id"], run["state"]) for run in every("/runs?limit=1", "runs")]
        assert runs == [("job2", "failed"), ("job1", "done")]
        assert served.http.get("/runs/job1", headers=WITH_KEY).json()["counts"] == {"read": 5}
        assert len(list(every("/findings?site=shop.example&limit=2", "findings"))) == 3
        for query, numbers in {
            "check=check-0&check=check-2,check-3": "023",
            "severity=critical": "3",
            "state=acknowledged&state=muted": "1",
            "state=resolved": "",
            "since=2000-01-01&severity=error": "0123",
            "until=2000-01-01": "",
        }.items():
            listed = every(f"/findings?{query}&limit=2", "findings")
            assert "".join(each["check"][-1] for each in listed) == numbers, query
        for wrong in ("check=nope", "check=", "client=nobody", "severity=bad", "state=x"):
            assert status(f"/findings?{wrong}") == 422, wrong
        assert [status(each) for each in ("/runs/job3", "/results?run=job3")] == [404, 404]
        for wrong in ("site=", "sit=a.test", "task=nope", "limit=0", "run=%00", "since=x"):
            assert status(f"/results?{wrong}") == 422, wrong
        paths = {"/runs", "/runs/{id}", "/results", "/findings"}
        assert {served.http.get(path).status_code for path in paths} == {401}
        assert paths <= served.http.get("/openapi.json").json()["paths"].keys()

        cli.run("block", sites[0].url, "--bot", "kody")
        assert len(list(every("/results?task=kody_page&limit=2", "results"))) == 4
