"""Faults at home: kills, crowds, a full disk and a database that goes away."""

import asyncio
import random
import resource
import sqlite3
import time
from contextlib import closing

import pytest
from sqlalchemy import text

from kodybot.demo.server import Answer, text_file
from kodybot.storage import paces, results
from kodybot.storage.batcher import Batcher
from kodybot.storage.opening import open_state
from kodybot.storage.transaction import Transaction
from tests.support.postgres import postgres_server
from tests.support.wire import gaps, links, page, pages_of, wait_until

WANTED = ["/", *(f"/{n}" for n in range(9))]


def small_sites(serve, number):
    def site(n):
        routes = {path: page(f"Medlars, part {path} of {n}") for path in WANTED[1:]}
        return serve(routes | {"/": links(*WANTED), "/robots.txt": text_file("")})

    return [site(n) for n in range(number)]


def assert_nothing_was_lost(cli, sites):
    cli.crawl("codai_crawler")
    assert len(cli.run("search", "medlars", "--json", "--limit", 1000).lines) == 9 * len(sites)
    assert all(min(gaps(site.seen)) >= 1.0 for site in sites)
    assert len(cli.run("ledger", sites[0].url, "--json").lines) >= len(sites[0].seen)
    cli.run("audit")
    for path in cli.home.glob("*.sqlite3"):
        assert sqlite3.connect(path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def start_and_wait_for_a_request(cli, sites):
    before = sum(len(site.seen) for site in sites)
    run = cli.start_crawl("codai_crawler")
    wait_until(lambda: sum(len(site.seen) for site in sites) > before)
    return run


def test_kills_at_random_moments_lose_nothing(cli, serve):
    sites, chance = small_sites(serve, 12), random.Random(1)
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
    for _ in range(4):
        run = start_and_wait_for_a_request(cli, sites)
        time.sleep(chance.uniform(0, 2))
        run.process.kill()
        run.wait(code=-9)
    assert_nothing_was_lost(cli, sites)


def test_twenty_processes_on_sqlite_keep_the_pace(cli, serve):
    site = serve({"*": page("Shown")})
    runs = [cli.start_crawl("kody_link_check", f"{site.url}/{n}") for n in range(20)]
    assert [run.wait(timeout=300).item["verdict"] for run in runs] == ["alive"] * 20
    assert len(pages_of(site)) == 20 and min(gaps(site.seen)) >= 1.0


def test_a_full_disk_stops_the_run_and_the_next_carries_on(cli, serve):
    sites = small_sites(serve, 3)
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
    run = start_and_wait_for_a_request(cli, sites)
    wait_until(lambda: len(pages_of(sites[0])) > 1)
    # No file may grow past this, which is what a full disk looks like to SQLite.
    resource.prlimit(run.process.pid, resource.RLIMIT_FSIZE, (20_000, 20_000))
    error = run.wait(code=1).err
    assert "Cannot use the database" in error and "Traceback" not in error
    assert_nothing_was_lost(cli, sites)


def test_nothing_is_sent_while_the_database_is_locked(cli, serve):
    sites = small_sites(serve, 3)
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
    run = start_and_wait_for_a_request(cli, sites)
    with closing(sqlite3.connect(cli.home / "kodybot.sqlite3", timeout=60)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        [[recorded]] = holder.execute("SELECT count(*) FROM ledger")
        time.sleep(4)
        assert sum(len(site.seen) for site in sites) <= recorded
    run.wait()
    assert_nothing_was_lost(cli, sites)


def test_a_database_that_restarts_is_waited_for(cli, serve):
    sites = small_sites(serve, 3)
    with postgres_server() as server:
        cli.env["KODYBOT_DATABASE_URL"] = f"{server}/postgres"
        cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
        run = start_and_wait_for_a_request(cli, sites)
        for mode in ("fast", "immediate"):
            server.stop(mode)
            late = cli.start("sites", "list")
            time.sleep(3)
            server.start()
            late.wait()
            time.sleep(1)
        done = run.wait()
        assert done.err == ""
        for site in sites:
            assert sorted(pages_of(site)) == WANTED
            assert len(cli.run("ledger", site.url, "--json").lines) == len(site.seen)
        assert len(cli.run("results", "--json").lines) == len(done.items)
        assert_nothing_was_lost(cli, sites)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize("arrives", [True, False])
def test_a_commit_without_an_answer_is_made_exactly_once(database, monkeypatch, arrives):
    state, commit = open_state(database), Transaction.commit
    state.transact(lambda tx: None)

    def cut_off(tx):
        monkeypatch.undo()
        if arrives:
            commit(tx)
        tx.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))

    def work(tx):
        results.save(tx, [results.row("kody_page", dict(kind="page", url="https://a.test/"))])
        return "saved"

    monkeypatch.setattr(Transaction, "commit", cut_off)
    assert state.transact(work) == "saved" and Transaction.commit is commit
    assert len(results.page(state, results.Wanted(), 0, 10)) == 1


def test_a_value_that_cannot_be_stored_costs_only_its_own_job(database):
    async def save_all():
        state = Batcher(open_state(database), 0, failures.append)
        calls = [
            state.run(paces.record, entry | {"status": status}) for status in (200, 1 << 70, 404)
        ]
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
        await state.close()
        return [isinstance(each, Exception) for each in outcomes]

    texts = "site token bot run task user_agent role method url robots_rule".split()
    entry, failures = dict.fromkeys(texts, "") | dict(signed=False, gap=1), []
    assert asyncio.run(save_all()) == [False, True, False] and not failures


def test_what_an_operator_is_told_waits_for_the_disk(database):
    state, question = open_state(database), "PRAGMA synchronous"
    if not state.is_sqlite:
        with state.writing() as tx:
            tx.execute(text(f"ALTER DATABASE {state.url.database} SET synchronous_commit = off"))
        state, question = open_state(database), "SHOW synchronous_commit"
    state.transact(lambda tx: None, durable=False)
    with state.writing() as tx:
        assert tx.execute(text(question)).scalar() in (2, "on")


def test_a_stepped_clock_neither_holds_up_a_run_nor_shortens_a_gap(cli, serve):
    site = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 4"), "*": page("Shown")})
    for number, hours in enumerate((0, 1, 0)):
        cli.move_clock(hours=hours)
        cli.crawl("kody_link_check", f"{site.url}/{number}")
    assert len(pages_of(site)) == 3 and min(gaps(site.seen)) >= 4
    last = cli.run("status", "--json").lines[0]["last_run"]["id"]
    assert last == cli.run("ledger", site.url, "--json").lines[-1]["run"]
    cli.run("audit")


def test_others_cannot_read_a_folder_that_was_made_beforehand(cli, serve):
    site = serve({"/": page("<img src=/a.png>"), "/a.png": Answer("PNG", type="image/png")})
    cli.home.mkdir(0o755)
    cli.crawl("kody_page", site.url)
    (cli.home / "kodybot.sqlite3").chmod(0o644)
    cli.crawl("codai_crawler", site.url)
    cli.run("keys")
    assert [
        path.name for path in (cli.home, *cli.home.rglob("*")) if path.stat().st_mode & 0o77
    ] == []
