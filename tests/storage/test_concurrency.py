"""Writers on PostgreSQL, which do not take turns."""

import asyncio
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest
from sqlalchemy import bindparam, func, select, text

from kodybot.codai import frontier
from kodybot.demo.server import text_file
from kodybot.downloader.rate_limiter import Lease
from kodybot.errors import OwnFailure, StorageError
from kodybot.items.findings import Case
from kodybot.items.links import LinkAnswer
from kodybot.kody import stored_links
from kodybot.storage import database as module
from kodybot.storage import findings, locks, paces, pauses, postgres, results, visits
from kodybot.storage.batcher import Batcher
from kodybot.storage.opening import open_index, open_state
from kodybot.storage.tables import codai, core, verdicts
from kodybot.utils.times import iso
from spiders.kody.source_check import storage as sources
from tests.storage.test_paces import claim
from tests.support.wire import links, page, wait_until

pytestmark = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def claim_at(site, run="ours"):
    return replace(claim(run, 1), site=site, lease=3600)


def result(path):
    return results.row("kody_page", dict(kind="page", url=f"https://a.test/{path}"))


def problem_at(site):
    texts = dict.fromkeys(("about", "message", "evidence", "fix"), "")
    case = Case(check="page-broken", url=f"https://{site}/", severity="error", **texts)
    return findings.Outcome("task", "todas", case.url, [case], ())


def count(state, table):
    with state.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def with_batcher(state, work):
    async def main():
        batcher = Batcher(state, 0.001, failures.append)
        try:
            return await work(batcher)
        finally:
            await batcher.close()

    failures = []
    done = asyncio.run(main())
    assert not failures
    return done


def test_a_crowd_gets_each_thing_once(database):
    open_state(database)
    sites, start = [f"{n}.test" for n in range(30)], threading.Barrier(4)
    dead = [
        LinkAnswer(
            url=f"https://{site}/gone", verdict="dead", status=404, reason="gone", checked_at=""
        )
        for site in sites
    ]

    async def work(state, number):
        async def each(job, arguments):
            await asyncio.to_thread(start.wait)
            return await asyncio.gather(*(state.run(job, argument) for argument in arguments))

        own = sites[number:] + sites[:number] if number % 2 else sites[::-1]
        claims = [claim_at(site, str(number)) for site in own]
        await each(paces.claim, claims)
        paused = await each(pauses.pause, [pauses.Pause(site, "Bot", 50) for site in own])
        locked = await each(locks.take, [locks.LockRequest(site, str(number)) for site in own])
        urls = {site: [f"https://{site}/{number}/{n}" for n in range(2)] for site in own}
        await each(frontier.add, [frontier.Found(site, urls[site], budget=3) for site in own])
        taken = await each(frontier.take_next, [frontier.WorkRequest(s, "Bot", 1) for s in own])
        begun = await each(sources.begin, map(sources.Reading, own))
        settled = await each(findings.settle, map(problem_at, own))
        # A link's answer and the page that it stands on arrive at the same moment.
        for link in dead:
            link = replace(link, checked_at=iso(state.database.now()))
            pages = stored_links.Pages("https://c.test/", {f"{link.url}-page": [link.url]})
            if number % 2:
                await each(stored_links.save_answers, [link])
            else:
                await each(stored_links.save_pages, [pages])
        return (
            sum(bool(claim.ticket) for claim in claims),
            sum(paused),
            sum(begun),
            locked.count(None),
            sum(finding.state == "new" for [finding] in settled),
            [entry.url for entry in taken if entry],
        )

    def process(number):
        return with_batcher(open_state(database), lambda state: work(state, number))

    with ThreadPoolExecutor(4) as pool:
        *numbers, taken = zip(*pool.map(process, range(4)), strict=True)
    assert [*map(sum, numbers)] == [30, 60, 30, 30, 30]
    taken, state = [url for some in taken for url in some], open_state(database)
    assert len(taken) == len(set(taken)) == count(state, codai.frontier) == 90
    assert count(state, core.ledger) == 30 and count(state, verdicts.findings) == 60


def test_a_writer_that_stands_still_holds_up_only_its_own_sites(database, monkeypatch):
    monkeypatch.setattr(module, "_SILENCE_ONCE", 3600)

    async def work(state):
        with open_state(database).writing("theirs") as frozen:
            paces.claim(frozen, [claim_at("a.test", "theirs")])
            same = state.run(paces.claim, claim_at("a.test"))
            for site in ("b.test", "c.test"):
                await state.run(paces.claim, other := claim_at(site))
                assert other.ticket
            assert not same.done()
        return await same

    assert with_batcher(open_state(database), work).wait > 0


def test_a_frozen_transaction_is_ended_and_done_again_once(database, monkeypatch):
    monkeypatch.setattr(module, "_SILENCE", 1)
    state, tickets = open_state(database), []

    def work(tx):
        results.save(tx, [result("frozen")])
        paces.claim(tx, [ours := claim_at("a.test")])
        tickets.append(ours.ticket)
        if len(tickets) == 1:
            with open_state(database).writing() as other:
                paces.claim(other, [claim_at("a.test", "theirs")])
        return ours.ticket

    assert state.transact(work) is None and tickets[0]
    assert count(state, core.ledger) == count(state, core.results) == 1


def test_a_request_is_not_written_after_its_lease_has_gone_to_another(database, monkeypatch):
    async def work(state):
        lease = Lease(state, ours := replace(claim_at("a.test"), lease=12), asyncio.Lock())
        await lease.claim()
        for is_taken in (False, True):
            # A machine that was suspended has only its wall clock to tell by.
            monkeypatch.setattr(time, "time", lambda now=time.time: now() + 60)
            if is_taken:
                with state.database.writing() as tx:
                    tx.execute(core.paces.update().values(holder=ours.ticket + 1))
                with pytest.raises(OwnFailure):
                    await lease.time_left()
            else:
                assert await lease.time_left() > 0

    with_batcher(open_state(database), work)


def test_a_deadlock_costs_neither_its_work(database):
    state, both = open_state(database), threading.Barrier(2)

    def write(names):
        def work(tx):
            for name in names:
                tx.lock([name])
                results.save(tx, [result(name)])
                tx.execute(text("SELECT 1"))
                with suppress(threading.BrokenBarrierError):
                    both.wait()
                both.abort()

        state.transact(work)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, ("ab", "ba")))
    assert count(state, core.results) == 4


def test_a_reader_of_results_passes_over_none_that_commits_late(database, monkeypatch):
    state, looks, watch = open_state(database), [], postgres.time.sleep
    monkeypatch.setattr(postgres.time, "sleep", lambda seconds: watch(looks.append(1) or seconds))
    with ThreadPoolExecutor(1) as pool:
        with state.writing("slow") as slow:
            results.save(slow, [result("first")])
            slow.execute(text("SELECT 1"))
            state.transact(lambda tx: results.save(tx, [result("second")]))
            reading = pool.submit(results.page, state, results.Wanted(), 0, 10)
            wait_until(lambda: reading.done() or len(looks) > 20)
        assert [row.url[15:] for row in reading.result()] == ["first", "second"]


@pytest.mark.parametrize("freezes", [False, True])
def test_a_block_wins_against_a_write_that_is_under_way(cli, serve, database, freezes):
    # Its page is indexed after the other, and it keeps the crawl from ending and deleting again.
    slow = serve(
        {"/robots.txt": text_file("User-agent: *\nCrawl-delay: 3"), "*": links(*range(30))}
    )
    site, state = serve({"/": page("Medlars")}), open_state(database)
    open_index(database)

    def happens(query):
        def does():
            with state.reading() as connection:
                return connection.scalar(text(f"SELECT count(*) FROM {query}"))

        wait_until(does)

    ours = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with state.reading() as holder:
        holder.execute(text("LOCK TABLE pages IN EXCLUSIVE MODE"))
        crawl = cli.start_crawl("codai_crawler", site.url, slow.url)
        happens(f"{ours} AND wait_event = 'relation'")
        if freezes:
            os.kill(crawl.process.pid, signal.SIGSTOP)
        blocking = cli.start("block", site.url, "--bot", "codai")
        happens(f"{ours} AND query LIKE '%virtualtransaction%'")
    try:
        blocking.wait()
        os.kill(crawl.process.pid, signal.SIGCONT)
        happens(f"pages WHERE url LIKE '{slow.url}/%'")
    finally:
        crawl.process.kill()
    assert not cli.run("search", "medlars", "--json").lines


def test_a_batch_takes_no_more_round_trips_for_more_sites(database, monkeypatch):
    state, trips, send = open_state(database), [], postgres.Script.send
    monkeypatch.setattr(postgres, "_LONGEST_HELD", 3600)
    monkeypatch.setattr(postgres.Script, "send", lambda *given: trips.append(send(*given)))

    async def crawl(batcher, sites):
        async def each(job, arguments):
            return await asyncio.gather(*(batcher.run(job, argument) for argument in arguments))

        await each(
            frontier.add,
            [frontier.Found(s, [f"https://{s}/%7Ea"], any_spelling=True) for s in sites],
        )
        turns = [frontier.WorkRequest(site, "Bot", 1) for site in sites]
        entries = await each(frontier.take_next, turns)
        await each(frontier.take, [(frontier.Found(s, [f"https://{s}/b"]), 1) for s in sites])
        once = [paces.SkipIf(paces.asked_before, (site, 60)) for site in sites]
        claims = [replace(claim_at(s), skip_if=skip) for s, skip in zip(sites, once, strict=True)]
        await each(paces.claim, claims)
        for job in (paces.release, paces.complete):
            await each(job, map(paces.outcome, claims))
        await each(results.save, map(result, sites))
        pairs = [[(entry, entry._replace(due_at=2))] for entry in entries]
        await each(frontier.finish, map(frontier.Report, turns, pairs, [[]] * len(sites)))
        await each(stored_links.save_named, [f"https://{site}/" for site in sites])
        await each(findings.settle, map(problem_at, sites))
        await each(results.latest, [(f"https://{site}/", "page") for site in sites])
        seen = {"/": visits.Address(visits.READ)}
        await each(
            visits.save, [visits.Visit("task", "todas", "", f"https://{s}/", seen) for s in sites]
        )
        return len(trips)

    few = with_batcher(state, lambda batcher: crawl(batcher, ["a.test"]))
    both = with_batcher(state, lambda batcher: crawl(batcher, [f"{n}.test" for n in range(200)]))
    assert both == 2 * few < 100 and count(state, core.ledger) == 201


def test_any_text_is_stored_as_it_is_and_a_failure_is_not_quoted(database):
    texts = ["'; DROP TABLE asked; --", "\\'", "%s %(at)s %", "$1 $$", "ă\n/*", ") ON CONFLICT"]
    state = open_state(database)
    with state.writing() as tx:
        tx.upsert(core.locks, [dict(name=each, holder="", until=-1.5) for each in texts * 2])
        tx.lock(texts)
        rows = [dict(old=each, holder=each) for each in texts]
        tx.execute_many(core.locks.update().filter_by(name=bindparam("old")), rows)
    with state.reading() as connection:
        assert {*connection.execute(select(core.locks))} == {(each, each, -1.5) for each in texts}
    with pytest.raises(StorageError) as failure, state.writing() as tx:
        tx.execute_many(core.locks.insert(), [dict(name=texts[0], holder="Medlars", until=0)])
    assert "Medlars" not in str(failure.value)
