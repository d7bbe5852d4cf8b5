import json
import shutil
import subprocess
from contextlib import ExitStack
from urllib.request import urlopen

import pytest

from kodybot.demo.server import Answer, text_file
from tests.operations.test_cron import as_cron, entries
from tests.support.cli import ROOT
from tests.support.scrapyd import BIN, scrapyd
from tests.support.wire import gaps, in_turn, links, page, paths, wait_until


@pytest.fixture
def servers(cli, tmp_path, database):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "tests", "__pycache__"),
    )
    with ExitStack() as stack:
        started = [stack.enter_context(scrapyd(cli, tmp_path / name)) for name in "ab"]
        for name, server in zip("ab", started, strict=True):
            with (source / "scrapy.cfg").open("a") as file:
                file.write(f"\n[deploy:{name}]\nurl = {server.url}\n")
            said = subprocess.check_output([BIN / "scrapyd-deploy", name], cwd=source, text=True)
            assert json.loads(said)["spiders"] == 34
        yield started


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_two_servers_share_frontier_pace_and_waits_and_killing_one_loses_nothing(
    cli, serve, servers
):
    first, second = servers
    busy = Answer(status=429, headers={"Retry-After": "4"})
    store = serve({"/0": in_turn(busy, Answer(page())), "*": page()})
    jobs = [
        server.schedule(
            "todas_ranking_pages", "url=" + "+".join(f"{store.url}/{n}" for n in numbers)
        )
        for server, numbers in ((first, range(3)), (second, range(3, 9)))
    ]
    wrong = first.schedule("kody_page", "max_page=3")
    wait_until(lambda: first.is_idle() and second.is_idle())
    assert [len(cli.run("results", "--run", job, "--json").lines) for job in jobs] == [3, 6]
    with urlopen(f"{first.url}/logs/kodybot/kody_page/{wrong}.log") as log:
        assert b"no argument 'max_page'" in log.read()
    assert "a wrong call" in cli.run("status", code=1).out
    assert len(store.seen) == 11 and min(gaps(store.seen)) >= 1.0
    assert gaps(store.seen)[paths(store).index("/0")] >= 4

    wanted = ["/", *(f"/{n}" for n in range(20))]
    routes = {path: page(f"Quinces, part {path}") for path in wanted} | {
        "/robots.txt": text_file("")
    }
    sites = [serve(routes | {"/": links(*wanted)}) for _ in range(3)]
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
    for server in servers:
        done = as_cron(entries(cli, "--scrapyd", server.url)["codai_crawler"][1])
        assert (done.returncode, done.stdout) == (0, "")

    def crawlers():
        return {
            row["run"]
            for row in cli.run("ledger", sites[0].url, "--json").lines
            if row["task"] == "codai_crawler"
        }

    wait_until(lambda: len(crawlers()) == 2)
    asked = [site.url + path for site in sites for path in paths(site) if path in wanted]
    first.kill()
    assert len(asked) == len(set(asked)) < 63
    wait_until(second.is_idle, seconds=120)
    for site in sites:
        asked = [path for path in paths(site) if path in wanted]
        assert set(asked) == set(wanted) and len(asked) <= len(wanted) + 1
        assert min(gaps(site.seen)) >= 1.0
    assert len(cli.run("search", "quinces", "--json", "--limit", 100).lines) == 60
    assert "no breach" in cli.run("audit").out
