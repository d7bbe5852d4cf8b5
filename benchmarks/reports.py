"""What `scrapy report --all` and `scrapy digest` cost for an agency with three months behind it."""

import argparse
import random
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.measure import database_url, kodybot
from kodybot.config import LANGUAGES, Config
from kodybot.items.findings import Case
from kodybot.storage import findings, results, runs, visits
from kodybot.storage.opening import open_state
from kodybot.storage.transaction import Transaction
from kodybot.todas.items import StoreVisit

WATCH, NIGHTS = "todas_night_watch", 90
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
        for store, faults in open_.items():
            faults[:] = [each for each in faults if chance.random() > 0.04]
            faults += [fault(chance, store)] * (chance.random() < 1 / 3)
            found = [case for each in faults for case in each]
            findings.record(tx, [findings.Outcome(WATCH, "todas", store, found, everywhere)])
            visit = StoreVisit(
                url=store, answers=60, unread=0, checks=40, new=0, open=0, resolved=0
            )
            results.save(tx, [results.row(WATCH, asdict(each)) for each in (visit, *found[:10])])
            read = {store: visits.Address(visits.READ)}
            visits.save(tx, [visits.Visit(WATCH, "todas", run, store, read)])
        runs.end(tx, run, "done", {"store": len(stores)}, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=40)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    options = parser.parse_args()
    with database_url(options.postgres) as url, tempfile.TemporaryDirectory() as name:
        home, settings = Path(name), {"KODYBOT_DATABASE_URL": url}
        stores = [f"https://butik{n}.example/" for n in range(options.clients)]
        rows = (f"Butik {n},{LANGUAGES[n % 3]},{s},store,connected" for n, s in enumerate(stores))
        (home / "clients.csv").write_text("\n".join(("client,language,url,role,status", *rows)))
        kodybot(["sites", "add", str(home / "clients.csv")], home, **settings)
        with open_state(Config.load(settings | {"KODYBOT_HOME": name})).writing() as tx:
            watch(tx, stores)
        for more in ([], ["--month", "last"]):
            cost = kodybot(["report", "--all", "-o", str(home / "out"), *more], home, **settings)
            written = len(list((home / "out").iterdir()))
            print(
                f"{' '.join(['--all', *more]):20}{written} files, {cost.wall:.1f} s,"
                f" {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB"
            )
        cost = kodybot(["digest"], home, **settings)
        print(f"{'digest':20}{cost.wall:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
