"""Faults at home: kills, crowds, a full disk and a database that goes away."""

import random
import resource
import sqlite3
import time
from contextlib import closing

import psycopg
import pytest

from kodybot.demo.server import text_file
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


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_database_that_drops_its_connections_loses_nothing(cli, serve, database):
    sites = small_sites(serve, 3)
    cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
    run = start_and_wait_for_a_request(cli, sites)
    with psycopg.connect(database.database_url) as connection:
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    assert "Traceback" not in run.wait(code=1).err
    assert_nothing_was_lost(cli, sites)
