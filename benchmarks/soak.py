"""Every scheduled task for some nights, with kills, database restarts and bad pages.

It ends by comparing what the servers saw with the ledger, and what they served with the results.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg

from benchmarks.soak_sites import Web
from kodybot.config import Config
from kodybot.storage.ledger import requests_to
from kodybot.storage.opening import open_state
from kodybot.tasks.loader import all_tasks
from kodybot.web.urls import redact, site_of
from tests.support.cli import Cli
from tests.support.postgres import postgres_server
from tests.support.wire import gaps

# A little over a day, so that all that was due every night is due again.
_NIGHT_HOURS = 24.5
_KILL_SHARE, _MOST_TRIES = 0.5, 3
_PIXELS, _PROSPECTS = 2, 5


class Soak:
    def __init__(self, cli: Cli, web: Web, server, chance: random.Random, at_once: int) -> None:
        self.cli, self.web, self.server, self._chance, self._at_once = (
            cli,
            web,
            server,
            chance,
            at_once,
        )
        self.runs: list[tuple[str, int, list[dict]]] = []
        """Each one's id, exit code and exported items."""
        self.restarts = 0
        self._lock, self._started = threading.Lock(), 0

    def register(self) -> None:
        def add(sites: list, path: str, *options: str) -> None:
            self.cli.run("sites", "add", *(site.url + path for site in sites), *options)

        web = self.web
        add(web.stores, "", "--bot", "todas", "--status", "connected")
        add(web.stores[:1], "", "--bot", "todas", "--setting-up")
        add(web.adverts, "", "--bot", "kody", "--as", "advert")
        add(web.adverts[:_PIXELS], "", "--bot", "kody", "--as", "advert", "--pixel")
        add(web.papers, "/feed", "--bot", "kody", "--as", "feed")
        add(web.seeds, "", "--bot", "codai")
        prospects = (site.url for site in web.seeds[:_PROSPECTS])
        self.cli.crawl("todas_offpage", *prospects, client=web.stores[0].url)
        self.run("todas_platform_watch")

    def night(self, number: int) -> None:
        self.set_clock(number)
        self.web.publish(number)
        tasks = [name for name, task in all_tasks().items() if task.schedule]
        # Twice, so that jobs overlap.
        tasks += ["kody_news", "codai_crawler", "todas_platform_watch"]
        self._chance.shuffle(tasks)
        plans = [
            [
                self._chance.uniform(1, 12)
                for _ in range(_MOST_TRIES)
                if self._chance.random() < _KILL_SHARE
            ]
            for _ in tasks
        ]
        is_over = threading.Event()
        with ThreadPoolExecutor(self._at_once + 1) as pool:
            restarting = pool.submit(self._restart_now_and_then, is_over, random.Random(number))
            try:
                list(pool.map(self._until_done, tasks, plans))
            finally:
                is_over.set()
            restarting.result()
        self.cli.run("prune")

    def set_clock(self, nights: float) -> None:
        self.cli.move_clock(hours=nights * _NIGHT_HOURS)
        if self.server:
            # PostgreSQL's clock is the one that counts, so its function is shadowed.
            with psycopg.connect(f"{self.server}/postgres") as connection:
                connection.execute(
                    "ALTER DATABASE postgres SET search_path = public, pg_catalog; "
                    "CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql "
                    f"AS $$ SELECT pg_catalog.clock_timestamp() + interval '{nights * _NIGHT_HOURS} hours' $$"
                )

    def run(self, task: str, kill_after: float | None = None) -> int:
        # Without addresses, the platform watch would ask the real platforms.
        urls = [f"{site.url}/feed" for site in self.web.platforms if task == "todas_platform_watch"]
        with self._lock:
            self._started += 1
            job = f"{task}-{self._started}"
            running = self.cli.start_crawl(task, *urls, _job=job)
        try:
            said = running.process.communicate(timeout=kill_after or 1800)[1]
        except subprocess.TimeoutExpired:
            running.process.kill()
            said = running.process.communicate()[1]
            if not kill_after:
                raise SystemExit(f"{job} hung.") from None
        if (code := running.process.returncode) not in (0, -9):
            print(f"{job} exited with {code}: {said.strip()[-600:]}", flush=True)
        self.runs.append((job, code, running.exported()))
        return code

    def _until_done(self, task: str, kills: list[float]) -> None:
        for kill_after in (*kills, None):
            if self.run(task, kill_after) != -9:
                return

    def _restart_now_and_then(self, is_over: threading.Event, chance: random.Random) -> None:
        while self.server and not is_over.wait(chance.uniform(10, 50)):
            self.server.stop(chance.choice(("fast", "immediate")))
            is_over.wait(chance.uniform(0, 8))
            self.server.start()
            self.restarts += 1


def _request(method: str, url: str) -> tuple[str, str]:
    """The ledger keeps no token, and no query of a checkout."""
    return method, redact(url.partition("?")[0] if "/checkout" in url else url)


def on_the_wire(soak: Soak) -> dict[str, int]:
    state, counts = open_state(Config.load(soak.cli.env)), Counter[str]()
    for site in soak.web.sites:
        seen = Counter(_request(each.method, site.url + each.path) for each in site.seen)
        rows = list(requests_to(state, site_of(site.url)))
        recorded = Counter(_request(row["method"], row["url"]) for row in rows)
        answered = Counter(_request(row["method"], row["url"]) for row in rows if row["status"])
        counts["requests that the servers saw"] += seen.total()
        counts["in the ledger, and cut off before they arrived"] += (recorded - seen).total()
        counts["! seen, and not in the ledger"] += (seen - recorded).total()
        counts["! answered by the ledger, and not seen"] += (answered - seen).total()
        pace = 0.25 if site in soak.web.stores else 1
        for token in {row["token"] for row in rows}:
            own = [
                each
                for each in site.seen
                if f"{token}/" in each.agent and each.path != "/favicon.ico"
            ]
            counts["! gaps under the pace"] += sum(gap < pace for gap in gaps(own))
    state.close()
    return counts


def in_the_results(soak: Soak) -> dict[str, int]:
    cli, web, counts = soak.cli, soak.web, Counter[str]()
    stored = cli.run("results", "--json").lines
    for name, published, kept in (
        ("articles", web.articles, [each["url"] for each in stored if each["kind"] == "article"]),
        (
            "platform entries",
            web.entries,
            [each["link"] for each in stored if each["kind"] == "entry"],
        ),
        (
            "pages for the index",
            web.pages,
            {each["url"] for each in stored if "Medlars" in (each.get("text") or "")},
        ),
    ):
        counts[f"{name} published"] = len(published)
        counts[f"! {name} lost"] = (Counter(published) - Counter(kept)).total()
        counts[f"! {name} doubled"] = (Counter(kept) - Counter(published)).total()

    def keys(findings) -> Counter:
        return Counter((each["url"], each["check"], each["first_seen"]) for each in findings)

    # KodyBot exports the item that a finding was drawn from, and not the finding.
    listed = cli.run("findings", "--all", "--json").lines
    opened = keys(each for each in listed if each["task"].startswith("todas"))
    told = keys(each for each in stored if each["kind"] == "finding" and each["state"] == "new")
    counts["findings"] = opened.total()
    counts["! findings that no run's results have as new"] = (opened - told).total()
    counts["! findings that were new twice"] = (told - opened).total()

    def written(items) -> Counter:
        # The index may have a newer text by now.
        return Counter(json.dumps(each | {"title": 0, "text": 0}, sort_keys=True) for each in items)

    for job, code, exported in soak.runs:
        own = written(each for each in stored if each["run"] == job)
        counts["items exported"] += len(exported)
        counts["! exported, and not stored"] += (written(exported) - own).total()
        unwritten = (own - written(exported)).total()
        counts[
            "stored just before a kill, and not exported" if code else "! stored, and not exported"
        ] += unwritten
    states = {run["id"]: run["state"] for run in cli.run("results", "--runs", "--json").lines}
    counts["! runs that ended well, and are not recorded so"] = sum(
        not code and states.get(job) not in ("done", "gave way") for job, code, _ in soak.runs
    )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--nights", type=int, default=3)
    parser.add_argument("--at-once", type=int, default=4, help="jobs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sqlite", action="store_true", help="which has no restarts")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with ExitStack() as stack:
        cli, web = (
            Cli(Path(stack.enter_context(tempfile.TemporaryDirectory()))),
            Web(stack, options.sites, chance),
        )
        cli.fresh, cli.env["SHOPIFY_THEME_STORE_URL"] = True, web.theme_store.url
        if server := None if options.sqlite else stack.enter_context(postgres_server()):
            cli.env["KODYBOT_DATABASE_URL"] = f"{server}/postgres"
        soak = Soak(cli, web, server, chance, options.at_once)
        soak.register()
        for number in range(1, options.nights + 1):
            soak.night(number)
            print(f"Night {number} is over, after {len(soak.runs)} runs.", flush=True)
        # The next hours' jobs. An article whose page is bad is passed on at its third try.
        soak.set_clock(options.nights + 0.2)
        for task in ("codai_crawler", "kody_news", "kody_news"):
            soak.run(task)
        codes = Counter(code for _, code, _ in soak.runs)
        audit = cli.start("audit").process
        print(audit.communicate()[0], end="")
        figures = {
            "sites": len(web.sites),
            "runs": len(soak.runs),
            "killed": codes[-9],
            "! failed": codes.total() - codes[0] - codes[-9],
            "database restarts": soak.restarts,
            "bad pages": web.bad_pages,
            "MB in the largest process": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            // 1000,
            **on_the_wire(soak),
            **in_the_results(soak),
            "! audit failed": int(bool(audit.returncode)),
        }
    for name, number in figures.items():
        print(f"{number:8,}  {name.removeprefix('! ')}")
    # Those that are marked must be 0.
    raise SystemExit(any(number for name, number in figures.items() if name[0] == "!"))


if __name__ == "__main__":
    main()
