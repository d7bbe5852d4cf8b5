"""A tour: the bots and an agency on the sample sites, or the bots on a site of the user's."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from kodybot.demo import agency, sites
from kodybot.demo.server import Route, Site
from kodybot.demo.shopify import Store
from kodybot.extensions.progress import ALWAYS_SHOW

_OWN_SITE_PAGES = 10
_SAMPLE_REPORTS, _OWN_REPORT = Path("build/reports"), Path("build/report.html")
# With these, the samples would reach the user's own database, webhook or paid services.
_OURS = re.compile("KODYBOT_|FIRECRAWL_|ANTHROPIC_").match


def main() -> int:
    if sys.argv[1:]:
        return _tour_of(sys.argv[1])
    if not (code := _sample_tour()):
        print("Next, a site of your own: make run URL=https://...")
    return code


def _sample_tour() -> int:
    with ExitStack() as stack:
        stores = agency.stores()
        routes = (sites.shop(), sites.news(), sites.directory(), sites.shop(with_dead_link=True))
        shop, news, directory, advertiser, *served = (
            stack.enter_context(_serve(each, f"127.0.0.{number}"))
            for number, each in enumerate((*routes, *(store.routes for store in stores)), 11)
        )
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environment = {name: value for name, value in os.environ.items() if not _OURS(name)}
        environment |= {"KODYBOT_HOME": str(home), "KODYBOT_ALLOW_NETWORKS": "127.0.0.0/8"}
        print("The sample sites are on this machine. At the bots' pace, this takes a moment.")
        sheet = agency.set_up(home, served, advertiser)
        return (
            _tour_of_bots(environment | {"KODYBOT_HOME": str(home / "bots")}, shop, news, directory)
            or _tour_of_agency(environment, sheet, stores)
            or _point_to(_SAMPLE_REPORTS / "index.html")
        )


def _tour_of_bots(environment: dict[str, str], shop: Site, news: Site, directory: Site) -> int:
    def at(site: Site, *paths: str) -> str:
        return "url=" + " ".join(site.url + path for path in paths)

    print("\n== Three bots, on a Danish shop, a Romanian news site and a Swedish directory ==")
    code = _run(
        environment,
        ["crawl", "kody_page", "-a", at(shop, "/", "/products/havkrus", "/intern/indkob")],
        ["crawl", "codai_crawler", "-a", at(news, "/")],
        ["crawl", "todas_ranking_pages", "-a", at(directory, "/krukmakare", "/for-foretag")],
    ) or _run(environment, ["search", "cand se redeschide podul"])
    for name, site in (("shop", shop), ("news site", news), ("directory", directory)):
        _show_log(name, site)
    return code


def _tour_of_agency(environment: dict[str, str], sheet: Path, stores: list[Store]) -> int:
    # The weekly checks would need Chromium.
    watch = ["crawl", "todas_night_watch", "-a", "weekly=no"]
    print("\n== An agency with four clients: its spreadsheet, and a first night ==")
    code = _run(environment, ["sites", "add", str(sheet)])
    if code := code or _run(environment, watch, in_short=True):
        return code
    print("\n== The next night: one store is mended, one breaks, one turns the bot away ==")
    for store, client in zip(stores, agency.STORE_CLIENTS, strict=True):
        store.faults = set(client.second_night)
    night = watch, ["crawl", "kody_destination_check"], ["crawl", "kody_link_check"]
    if code := _run(environment, *night, in_short=True):
        return code
    print("\n== The morning ==")
    listing = _call(environment, ["findings", "--check", "add-to-cart-failed", "--json"]).stdout
    ids = [str(json.loads(line)["id"]) for line in listing.splitlines()]
    return (
        _run(environment, ["digest"])
        or _run(environment, ["findings", "ack", *ids, "--note", agency.NOTE])
        or _run(environment, ["report", "--all", "-o", str(_SAMPLE_REPORTS)])
    )


def _point_to(report: Path) -> int:
    print(f"\nOpen the report in a browser: {report.absolute()}")
    return 0


def _tour_of(address: str) -> int:
    environment, url = dict(os.environ), f"url={address}"
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        if code := _run(environment, ["crawl", "kody_page", "-a", url], export=file.name):
            return code
        page = json.loads(file.readline())
    links = [link["url"] for link in page.get("links", ())][:_OWN_SITE_PAGES] or [address]
    return (
        _run(
            environment,
            ["crawl", "kody_link_check", "-a", "url=" + " ".join(links)],
            ["crawl", "codai_crawler", "-a", url, "-a", f"max_pages={_OWN_SITE_PAGES}"],
            ["crawl", "todas_ranking_pages", "-a", url],
        )
        or _run(
            environment, ["search", "--limit", "3", page.get("title", "").lstrip("-") or address]
        )
        or _run(environment, ["ledger", address], ["report", address, "-o", str(_OWN_REPORT)])
        or _point_to(_OWN_REPORT)
    )


def _serve(routes: Mapping[str, Route], ip: str) -> Site:
    try:
        return Site(routes, ip)
    except OSError:
        # macOS has only this one. They then count as one site, and share its pace.
        return Site(routes, "127.0.0.1")


def _call(environment: dict[str, str], command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "kodybot", *command],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def _run(
    environment: dict[str, str], *commands: list[str], export: str = "", in_short: bool = False
) -> int:
    """Runs commands side by side, shows each one's output, and returns the worst exit code."""
    options = ["-s", f"{ALWAYS_SHOW}=1", *(["-O", export] if export else [])]
    codes = []
    with ThreadPoolExecutor(len(commands)) as pool:
        calls = pool.map(lambda command: _call(environment, [*command, *options]), commands)
        for command, done in zip(commands, calls, strict=True):
            said = done.stdout.rstrip()
            if in_short and not done.returncode:
                said = said.rpartition("\n")[2]
            print(f"\n$ scrapy {shlex.join(command)}\n{said}", flush=True)
            codes.append(done.returncode)
    return max(codes, key=abs)


def _show_log(name: str, site: Site) -> None:
    print(f"\nWhat the {name} saw (seconds since the request before):")
    gaps = ["", *(f"+{after.at - before.at:.2f}" for before, after in pairwise(site.seen))]
    for gap, seen in zip(gaps, site.seen, strict=False):
        signed = ", signed" if seen.headers["Signature"] else ""
        print(f"{gap:>7}  {seen.status} {seen.method:<4} {seen.path:<18} {seen.agent}{signed}")


if __name__ == "__main__":
    sys.exit(main())
