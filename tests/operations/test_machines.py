"""Four machines on one PostgreSQL, of which one is killed, one frozen and one cut off."""

import asyncio
import random
import signal
import socket
import threading
import time
from collections import Counter
from contextlib import ExitStack

import psycopg
import pytest

from kodybot.demo.server import Answer, Site, text_file
from kodybot.downloader.connections import Connection
from tests.support.network import HUB, Machine, own_network
from tests.support.postgres import postgres_server
from tests.support.scrapyd import scrapyd
from tests.support.wire import gaps, page, pages_of, wait_until

pytestmark = pytest.mark.integration

SITES = 12
IN_A_TRANSACTION = """
    SELECT count(*) FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE host(client_addr) = %s
    AND state = 'idle in transaction' AND locktype = 'advisory' AND mode = 'ExclusiveLock'
"""
UNVISITED = "SELECT count(*) FROM frontier WHERE id <= %s AND visited_at IS NULL"


def endless_site(number, is_enough):
    """Each page leads to four more, so that all four machines have one to wait for."""

    def answer(seen):
        at = int(seen.path[1:] or 0)
        if is_enough.is_set() and at > last[0]:
            return Answer(status=404)
        last[0] = max(last[0], at)
        further = () if is_enough.is_set() else range(at + 1, at + 5)
        links = "".join(f'<a href="/{n}">on</a> ' for n in further)
        # Long enough for a fault to meet some requests on their way.
        return Answer(page(f"Quinces, part {at} of {number} {links}"), delay=0.3)

    last, files = [0], {"/robots.txt": text_file(""), "/.well-known/tdmrep.json": text_file("[]")}
    return Site(files | {"*": answer}, f"{HUB}.{number + 10}")


def test_no_site_sees_a_short_gap_whatever_becomes_of_the_machines(cli, tmp_path):
    cli.fresh, is_enough, chance = True, threading.Event(), random.Random(1)
    with own_network(), postgres_server(f"{HUB}.1") as server, ExitStack() as stack:
        cli.env["KODYBOT_DATABASE_URL"] = url = f"{server}/postgres"
        sites = [stack.enter_context(endless_site(n, is_enough)) for n in range(SITES)]
        cli.run("sites", "add", *(site.url for site in sites), "--bot", "codai")
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        machines, servers = [Machine(n) for n in range(1, 5)], []
        for machine in machines:
            (folder := tmp_path / machine.ip).mkdir()
            (folder / "scrapy.cfg").write_text("[settings]\nkodybot = kodybot.settings\n")
            servers.append(stack.enter_context(scrapyd(cli, folder, machine)))
        jobs = [each.schedule("codai_crawler") for each in servers]
        killed, frozen, cut_off, healthy = servers

        def ask(query, *values):
            return database.execute(query, values).fetchone()[0]

        def freezes_in_a_transaction():
            frozen.kill(signal.SIGCONT)
            time.sleep(chance.uniform(0, 0.05))
            frozen.kill(signal.SIGSTOP)
            time.sleep(0.03)
            return ask(IN_A_TRANSACTION, machines[1].ip)

        wait_until(
            lambda: ask("SELECT count(DISTINCT run) FROM ledger WHERE role = 'page'") == 4, 180
        )
        wait_until(freezes_in_a_transaction, 180)
        killed.kill()
        machines[2].cut_off()
        # The last machine goes on alone, and takes over all that the others had in hand.
        known = ask("SELECT max(id) FROM frontier")
        wait_until(lambda: not ask(UNVISITED, known), 180)
        frozen.kill(signal.SIGCONT)
        machines[2].reconnect()
        is_enough.set()
        for each in (frozen, cut_off, healthy):
            wait_until(each.is_idle, 180)

        assert ask("SELECT state FROM runs WHERE run = %s", jobs[3]) == "done"
        indexed = {url for [url] in database.execute("SELECT url FROM pages")}
        for site in sites:
            assert min(gaps(site.seen)) >= 1.0
            asked = Counter(seen.path for seen in site.seen if seen.status == 200)
            # Each of the three may have had one request on its way.
            assert asked.total() <= len(asked) + 3
            assert {site.url + path for path in pages_of(site) if path in asked} <= indexed
            recorded = ask("SELECT count(*) FROM ledger WHERE url LIKE %s", f"{site.url}/%")
            assert recorded >= len(site.seen)
        assert "no breach" in cli.run("audit").out


def test_a_request_that_is_cut_off_is_not_delivered_after_its_turn():
    async def send(machine, site):
        loop = asyncio.get_running_loop()
        with machine.entered():
            own = socket.create_connection((f"{HUB}.1", site.port))
        _, connection = await loop.create_connection(lambda: Connection(site.url, {}), sock=own)
        machine.cut_off()
        connection.send(b"GET / HTTP/1.1\r\n\r\n", within=0.2)
        with pytest.raises(ConnectionError):
            await asyncio.wait_for(connection.receive(), 60)

    with own_network(), Site({}, f"{HUB}.1") as site:
        asyncio.run(send(Machine(1), site))
    assert not site.seen
