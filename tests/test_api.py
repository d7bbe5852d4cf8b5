import asyncio

import pytest

from kodybot.api import RunFailed, WrongCall, crawl
from kodybot.demo.server import text_file
from kodybot.kody.items import AdvertPage
from tests.support.wire import gaps, page


def test_a_program_runs_tasks_with_and_without_a_running_loop(cli, serve, monkeypatch):
    for name, value in cli.environment().items():
        monkeypatch.setenv(name, value)
    rules = text_file("User-agent: *\nDisallow: /no")
    site = serve({"/robots.txt": rules, "*": page("<h1>Krus</h1><p>249 kr.</p>", "Krus")})

    async def in_a_notebook():
        return crawl("codai_fetch", f"{site.url}/c", format="text")

    read, skipped = crawl("kody_page", [f"{site.url}/a b", f"{site.url}/no"], images=False)
    assert isinstance(read, AdvertPage) and read.prices[0].amount == "249"
    assert (read.url, skipped.kind) == (f"{site.url}/a%20b", "skipped")
    assert asyncio.run(in_a_notebook())[0].title == "Krus"
    assert len(cli.run("ledger", site.url, "--json").lines) == len(site.seen) == 3
    assert gaps(site.seen)[0] >= 1
    assert len(cli.run("results", "--run", read.run, "--json").lines) == 2

    with pytest.raises(WrongCall, match="is empty"):
        crawl("kody_page", [])
    with pytest.raises(WrongCall, match="Did you mean kody_page"):
        crawl("kody_pag", site.url)
    monkeypatch.setenv("KODYBOT_DATABASE_URL", "sqlite:////nowhere/at/all")
    with pytest.raises(RunFailed, match="Cannot use the database"):
        crawl("kody_page", site.url)
