"""A usual agency: 40 clients, each with an advert and a store with 90 nights behind it."""

import random
import tempfile
from pathlib import Path

from sqlalchemy import Text, func

from benchmarks.farm import farm
from benchmarks.features.bench import Bench, repeat
from benchmarks.measure import served
from kodybot.config import LANGUAGES
from kodybot.demo.server import Answer, Site
from kodybot.items.findings import Case, Finding
from kodybot.operations.alerts.recipients import WEBHOOK
from kodybot.storage import alerts, findings, results, runs, visits
from kodybot.storage.causes import TEXTS
from kodybot.storage.opening import open_state
from kodybot.storage.tables import STATE
from kodybot.storage.transaction import Transaction
from kodybot.todas.items import StoreVisit

WATCH, NIGHTS, CLIENTS = "todas_night_watch", 90, 40
FAULTS = {
    "price-differs": ("The price of Mugg {n} differs in the page.", "{n}.50 SEK in the page, but 249 SEK in /products.json"),
    "buy-button-missing": ("A product in stock cannot be bought from its page.", "Mugg {n} is in stock, but its button is hidden."),
    "page-broken": ("The product page does not open.", "It answered 500 Internal Server Error."),
    "theme-error": ("The page shows an error from the theme.", "“Liquid error (sections/main line {n})”"),
    "description-long": ("The description is {n} characters.", "“Drejad mugg {n}…”"),
}  # fmt: skip


def fault(chance: random.Random, store: str) -> list[Case]:
    check = chance.choice(list(FAULTS))
    numbers = chance.sample(range(1000), chance.choice((1, 1, 1, 2, 25)))
    return [
        Case(
            url=f"{store}products/{n}",
            check=check,
            severity=chance.choice(("warning", "error")),
            message=FAULTS[check][0].format(n=n),
            evidence=FAULTS[check][1].format(n=n),
            fix="Restore the buy buttons in the product's template.",
            cause=f"{check} {numbers[0]}",
        )
        for n in numbers
    ]


def watch(tx: Transaction, stores: list[str]) -> None:
    """Each store gets a new fault every third night, which lasts for a few weeks."""
    chance, today = random.Random(19), tx.now
    open_: dict[str, list[list[Case]]] = {store: [] for store in stores}
    everywhere = {(check, findings.EVERY_PAGE) for check in FAULTS}
    for night in range(NIGHTS):
        tx.now, run = today - (NIGHTS - 1 - night) * 86400, str(night)
        runs.begin(tx, [runs.Start(run, WATCH, True)])
        outcomes, items, visited = [], [], []
        for store, faults in open_.items():
            faults[:] = [each for each in faults if chance.random() > 0.04]
            faults += [fault(chance, store)] * (chance.random() < 1 / 3)
            found = [case for each in faults for case in each]
            outcomes.append(findings.Outcome(WATCH, "todas", store, found, everywhere))
            visit = StoreVisit(
                url=store, answers=60, unread=0, checks=40, new=0, open=0, resolved=0
            )
            items += (vars(each) | {"run": run} for each in (visit, *map(as_item, faults)))
            read = {store: visits.Address(visits.READ)}
            visited.append(visits.Visit(WATCH, "todas", run, store, read))
        findings.record(tx, outcomes)
        results.save(tx, [results.row(WATCH, each) for each in items])
        visits.save(tx, visited)
        runs.end(tx, run, "done", {"store": len(stores)}, None)


def as_item(cases: list[Case]) -> Finding:
    texts = {name: getattr(cases[0], name) for name in TEXTS}
    pages = [case.url for case in cases]
    return Finding(**texts, state="open", first_seen="", pages=pages, page_count=len(pages))


def fill(bench: Bench) -> None:
    """The first 40 stores are watched, and any others are their copies."""
    with open_state(bench.config).writing() as tx:
        watch(tx, [store_of(n) for n in range(CLIENTS)])
        for table in (STATE.tables[name] for name in ("findings", "results", "visits")):
            texts = [each for each in table.c if isinstance(each.type, Text)]
            for copy in range(1, bench.times):
                changed = {c.name: func.replace(c, "butik0-", f"butik{copy}-") for c in texts}
                if "while_open" in changed:
                    changed["while_open"] = table.c.while_open + str(copy)
                repeat(tx, table, table.c.site.startswith("butik0-"), changed)


def store_of(number: int) -> str:
    """Nothing here asks it."""
    return f"https://butik{number // CLIENTS}-{number % CLIENTS}.example/"


def write_sheet(bench: Bench, adverts: list[str]) -> Path:
    rows = (
        f"Butik {n},{LANGUAGES[n % 3]},{store_of(n)},connected,/products/1 /products/2,{advert},"
        f"KODYBOT_WEBHOOK_{n}"
        for n, advert in enumerate(adverts)
    )
    header = "client,language,url,status,pinned,adverts,alerts to"
    (path := bench.home / "clients.csv").write_text("\n".join((header, *rows)))
    return path


def run(bench: Bench) -> None:
    count = CLIENTS * bench.times
    with (
        tempfile.TemporaryDirectory() as served_from,
        farm(Path(served_from), count, 1) as sites,
        Site({"*": Answer("ok")}) as chat,
    ):
        # One advert in four is dead.
        adverts = [seed + "x" * (n % 4 == 0) for n, seed in enumerate(sites.seeds)]
        values = dict(SHEET=write_sheet(bench, adverts), CLIENT="Butik 7", ADVERT=adverts[0])
        values |= dict(XLSX=bench.home / "out.xlsx", FOLDER=bench.home / "out")
        values |= dict(SITE=store_of(7), OTHER=store_of(8))
        bench.command("sites add SHEET", **values)
        fill(bench)
        bench.settings |= {f"KODYBOT_WEBHOOK_{n}": chat.url for n in ("URL", *range(count))}
        bench.crawl("kody_destination_check", "kody_destination_check")
        bench.command("findings recheck ADVERT", **values)
        with open_state(bench.config).writing() as tx:
            for channel in (WEBHOOK, alerts.CLIENTS):
                alerts.move_on(tx, channel, tx.now - 86400)
        for call in ("alerts", "digest --send --clients"):
            chat.seen.clear()
            bench.command(call)
            if len(chat.seen) < count / 4:
                raise SystemExit(f"{call} sent only {len(chat.seen)} messages.")
    bench.costs["alerts, with none waiting"] = bench.scrapy("alerts")
    for call in (
        "sites add SHEET --dry-run",
        "sites list",
        "sites list -o XLSX",
        "status",
        "digest",
        "digest CLIENT",
        "findings",
        "findings --client CLIENT",
        "findings --all -o XLSX",
        "findings ack 1",
        "findings mute SITE page-broken",
        "report CLIENT -o -",
        "report -o -",
        "report --all -o FOLDER",
        "report --all --month last -o FOLDER",
        "results --run last --json",
        "block OTHER --bot todas --site",
        "clients remove CLIENT",
    ):
        bench.command(call, **values)
    with served(bench.settings) as (http, _):
        for path in ("/runs", "/results?run=last", "/findings", "/findings?site=Butik+3"):
            bench.route(http, path)
