"""Breakages that the night watch catches, and its false alarms, in the sample store's themes.

Each case has a store of its own, which is watched for four nights: healthy, changed, still changed
and as it was. A second store is changed from its first night.
"""

import argparse
import json
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import kodybot
from kodybot.config import Config
from kodybot.demo.server import Site
from kodybot.demo.shopify import Store, faults
from kodybot.demo.shopify.themes import THEMES
from kodybot.operations import sites
from kodybot.storage.opening import open_state

AT_ONCE = 85
# The part before a plus is there from the start, and a number is the size of the catalogue.
BREAKAGES = (
    *faults.STOP_SALES,
    *"down password home-error product-gone collection-error noindex page-price page-stock".split(),
    *"sold-out search-empty cart-error checkout-error checkout-empty".split(),
    *"600+sold-out 600+price-zero 600+products-lost 600+form-gone".split(),
    *"shop-pay+checkout-error shop-pay-always+checkout-error subscriptions+cart-error".split(),
    *"markets+page-price markets+feed-price markets-unpinned+page-price".split(),
    *"markets-pages-only+page-price markets-pages-only+no-meta+page-price".split(),
    *"one-price+price-gone banners+price-gone drawn+form-gone drawn+grid-gone".split(),
)
HARMLESS = (
    *(*faults.MEANT, *faults.SHOPIFYS, *faults.HARMLESS),
    *"no-meta+markets-pages-only fixed-prices+markets-pages-only".split(),
    "600+nearly-sold-out",
    *"no-meta+fixed-prices+markets-pages-only no-meta+markets-unpinned".split(),
    *"half-price+classes-renamed half-price+banners 600+half-price 600+third-retired".split(),
)


@dataclass
class Case:
    name: str
    theme: str
    from_start: bool
    errors: list[set[str]] = field(default_factory=list)
    """The checks that had an error open, night by night."""

    def __post_init__(self) -> None:
        *usual, self.change = self.name.split("+")
        size = int(usual.pop(0)) if usual and usual[0].isdecimal() else 8
        self.store = Store(*usual, products=size, theme=self.theme)
        self.usual = set(usual)

    def is_changed(self, night: int) -> bool:
        return night in ((0, 1) if self.from_start else (1, 2))


def watch(cases: list[Case]) -> None:
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        urls = [
            stack.enter_context(Site(case.store.routes, f"127.3.{n // 250}.{n % 250 + 1}")).url
            for n, case in enumerate(cases)
        ]
        with open_state(Config.load({"KODYBOT_HOME": home})).writing() as tx:
            for url in urls:
                details = {"status": "connected", "feeds": [f"{url}/feed.xml"]}
                sites.add(tx, url, "todas", None, details)
        export = Path(home, "night.jsonl")
        for night in range(4):
            for case in cases:
                case.store.faults = case.usual | (
                    {case.change} if case.is_changed(night) else set()
                )
            kodybot(
                ["crawl", "todas_night_watch", "-a", "weekly=no", "-O", str(export)], Path(home)
            )
            items = map(json.loads, export.read_text().splitlines())
            errors = [
                item
                for item in items
                if item.get("severity") in ("error", "critical") and item["state"] != "resolved"
            ]
            for case, url in zip(cases, urls, strict=True):
                case.errors.append({e["check"] for e in errors if e["url"].startswith(f"{url}/")})


def is_right(case: Case, is_breakage: bool) -> bool:
    """An error on each night that it is broken, and on no other."""
    expected = [is_breakage and case.is_changed(night) for night in range(4)]
    return list(map(bool, case.errors)) == expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="only these")
    parser.add_argument("--theme", choices=THEMES, action="append")
    options = parser.parse_args()
    print(f"{'theme':10}{'breakages caught':>18}{'on a first night':>18}{'false alarms':>14}")
    for theme in options.theme or THEMES:
        broken, harmless = (
            [
                Case(name, theme, from_start)
                for name in names
                for from_start in (False, True)
                if name in (options.cases or names)
                and not (from_start and name.split("+")[-1] in faults.NEED_A_HEALTHY_NIGHT)
            ]
            for names in (BREAKAGES, HARMLESS)
        )
        cases = [*broken, *harmless]
        for start in range(0, len(cases), AT_ONCE):
            watch(cases[start : start + AT_ONCE])
        missed = [case for case in broken if not is_right(case, True)]
        alarms = [case for case in harmless if not is_right(case, False)]
        later, first = (
            f"{sum(c not in missed for c in some)} of {len(some)}"
            for some in ([c for c in broken if c.from_start == start] for start in (False, True))
        )
        print(f"{theme:10}{later:>18}{first:>18}{f'{len(alarms)} of {len(harmless)}':>14}")
        for case in (*missed, *alarms):
            print(f"  {case.name}{' from the start' * case.from_start}: {case.errors}", flush=True)


if __name__ == "__main__":
    main()
