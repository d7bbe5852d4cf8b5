"""The soak's sample sites. Each night they publish something new, and some of it is hostile."""

import random
from contextlib import ExitStack

from kodybot.demo.server import Answer, Site, text_file
from kodybot.demo.shopify import Store
from tests.support.platforms import feed, theme_pages
from tests.support.wire import page

BAD_PAGES = (
    "".join(f"<p><font color=#{n:06x}>x" for n in range(4000)),
    "<div " + " ".join(f"a{n}" for n in range(100_000)) + ">x",
    "<table>" + ("<tr>" + "<td>1" * 10) * 50_000,
    "<div>" * 30_000,
    Answer("<html><head><title>x</title><meta", type="text/html"),
    Answer(b"\x1f\x8b not gzip", headers={"Content-Encoding": "gzip"}),
    lambda seen: None,
)
_SHARES = dict(stores=0.15, adverts=0.25, papers=0.25, seeds=0.25, platforms=0.1)
_BREAKAGES = ("product-gone", "collection-error", "policy-missing")
_BAD_SHARE = 0.04


class Web:
    def __init__(self, stack: ExitStack, count: int, chance: random.Random) -> None:
        self._stack, self._chance = stack, chance
        self.sites: list[Site] = []
        self.articles: list[str] = []
        self.pages: list[str] = []
        """Those that belong in the index."""
        self.entries: list[str] = []
        self.bad_pages = 0
        self.theme_store = self._serve(theme_pages("dawn", "15.0.0"))
        sizes = {name: max(1, round(count * share)) for name, share in _SHARES.items()}
        self._shops = [Store() for _ in range(sizes["stores"] - 1 or 1)]
        self.stores = [self._serve(shop.routes) for shop in self._shops]
        self.adverts, self.papers, self.seeds, self.platforms = (
            [
                self._serve({"/robots.txt": text_file("User-agent: *\nDisallow: /closed")})
                for _ in range(size)
            ]
            for size in list(sizes.values())[1:]
        )
        for site in self.platforms:
            site.routes["/feed"] = feed("0")

    def publish(self, night: int) -> None:
        for shop in self._shops:
            shop.faults = (
                {self._chance.choice(_BREAKAGES)} if self._chance.random() < 0.3 else set()
            )
        for site in self.adverts:
            self._put(site, "/", f"<h1>Krus</h1><p>{200 + night} kr.</p>")
        for site in self.papers:
            titles = [f"{each}-{n}" for each in range(1, night + 1) for n in range(3)]
            for title in titles[-3:]:
                self._put(site, f"/news/{title}", f"<p>Nyt fra byen, nummer {title}.</p>")
                self.articles.append(f"{site.url}/news/{title}")
            site.routes["/feed"] = feed(*titles)
        for site in self.seeds:
            paths = [f"/{each}-{n}" for each in range(1, night + 1) for n in range(4)]
            for path in paths[-4:]:
                if self._put(site, path, f"<p>Medlars, part {path}.</p>"):
                    self.pages.append(site.url + path)
            links = (f'<a href="{path}">{path}</a>' for path in (*paths, "/closed"))
            site.routes["/"] = page(" ".join(links))
        for site in self.platforms:
            site.routes["/feed"] = feed(*map(str, range(night + 1)))
            self.entries.append(f"{site.url}/news/{night}")

    def _put(self, site: Site, path: str, body: str) -> bool:
        """Says whether the page is a sound one."""
        is_bad = self._chance.random() < _BAD_SHARE
        self.bad_pages += is_bad
        site.routes[path] = self._chance.choice(BAD_PAGES) if is_bad else page(body)
        return not is_bad

    def _serve(self, routes: dict) -> Site:
        number = len(self.sites)
        site = self._stack.enter_context(Site(routes, f"127.3.{number // 250}.{number % 250 + 1}"))
        self.sites.append(site)
        return site
