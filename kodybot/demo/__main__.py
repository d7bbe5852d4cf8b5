"""A tour of the bots: on the sample sites, or with an address on a site of the user's."""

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

from kodybot.demo import sites
from kodybot.demo.server import Route, Site
from kodybot.demo.shopify import Store
from kodybot.extensions.progress import ALWAYS_SHOW

_OWN_SITE_PAGES = 10
_FAULTS = ("page-price", "cart-error")
_SAMPLE_REPORT, _OWN_REPORT = Path("build/sample-report.html"), Path("build/report.html")
# With these, the samples would reach the user's own database, webhook or paid services.
_OURS = re.compile("KODYBOT_|FIRECRAWL_|ANTHROPIC_").match


def main() -> int:
    return _tour_of(sys.argv[1]) if len(sys.argv) > 1 else _sample_tour()


def _sample_tour() -> int:
    with ExitStack() as stack:
        shop = stack.enter_context(_serve(sites.shop(), "127.0.0.11"))
        news = stack.enter_context(_serve(sites.news(), "127.0.0.12"))
        directory = stack.enter_context(_serve(sites.directory(), "127.0.0.13"))
        store = stack.enter_context(_serve(Store(*_FAULTS).routes, "127.0.0.14"))
        environment = {name: value for name, value in os.environ.items() if not _OURS(name)}
        environment["KODYBOT_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        environment["KODYBOT_ALLOW_NETWORKS"] = "127.0.0.0/8"
        print(f"Sample sites: a shop at {shop.url}, a news site at {news.url},")
        print(f"a directory at {directory.url} and a Shopify store with two faults at {store.url}.")
        print("At one page a second, this takes a moment.")

        def at(site: Site, *paths: str) -> str:
            return "url=" + " ".join(site.url + path for path in paths)

        code = (
            _run(
                environment, ["sites", "add", store.url, "--bot", "todas", "--status", "connected"]
            )
            or _run(
                environment,
                ["crawl", "kody_page", "-a", at(shop, "/", "/products/havkrus", "/intern/indkob")],
                ["crawl", "kody_link_check", "-a", at(shop, "/pages/om-os", "/krus", "/udsalg")],
                ["crawl", "codai_crawler", "-a", at(news, "/")],
                [
                    "crawl",
                    "todas_ranking_pages",
                    "-a",
                    at(directory, "/krukmakare", "/for-foretag"),
                ],
                # The weekly checks would need Chromium.
                ["crawl", "todas_night_watch", "-a", "weekly=no"],
            )
            or _run(
                environment,
                ["search", "cand se redeschide podul"],
                ["report", store.url, "-o", str(_SAMPLE_REPORT)],
            )
        )
        for name, site in (("shop", shop), ("news site", news), ("directory", directory)):
            _show_log(name, site)
    print("\nNext, a site of your own: make run URL=https://...")
    return code or _point_to(_SAMPLE_REPORT)


def _point_to(report: Path) -> int:
    print(f"Open the report in a browser: {report.absolute()}")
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


def _run(environment: dict[str, str], *commands: list[str], export: str | None = None) -> int:
    """Runs commands side by side, shows each one's output, and returns the worst exit code."""

    def run(command: list[str]) -> subprocess.CompletedProcess[str]:
        options = ["-s", f"{ALWAYS_SHOW}=1", *(["-O", export] if export else [])]
        return subprocess.run(
            [sys.executable, "-m", "kodybot", *command, *options],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    codes = []
    with ThreadPoolExecutor(len(commands)) as pool:
        for command, done in zip(commands, pool.map(run, commands), strict=True):
            print(f"\n$ scrapy {shlex.join(command)}\n{done.stdout.rstrip()}", flush=True)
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
