"""Usual documents: a page of 40 KB, a PDF of 15 pages, a feed of 100 entries, a sitemap of 5,000
addresses and a product feed of 2,000 items.
"""

import random
from contextlib import ExitStack

from benchmarks.features.bench import Bench
from benchmarks.measure import served
from kodybot.demo.server import Answer, Route, Site
from kodybot.demo.shopify import Store
from tests.support.pdf import pdf

_WORDS = "the ferry leaves harbour every morning when tide is high and returns before dark".split()
_chance = random.Random(1)


def words(count: int) -> str:
    return " ".join(_chance.choices(_WORDS, k=count)).capitalize()


def page(sections: int) -> str:
    """Like a manual's, about 1 KB a section."""
    body = "".join(
        f'<h2 id="s{n}">{words(4)}</h2><p>{words(50)}, <a href="#s{n}">{words(3)}</a>.</p>'
        f"<ul><li><b>{words(2)}</b> {words(10)}<li><code>{words(1)}</code> {words(10)}</ul>"
        f"<table><tr><th>Port<th>Time{f'<tr><td>{words(2)}<td>{n}' * 4}</table><pre>{words(20)}</pre>"
        for n in range(sections)
    )
    return f"<!doctype html><title>{words(4)}</title><main><h1>{words(4)}</h1>{body}</main>"


def xml(text: str) -> Answer:
    return Answer(f'<?xml version="1.0" encoding="UTF-8"?>{text}', type="application/xml")


def feed(count: int) -> Answer:
    entries = "".join(
        f"<item><title>{words(8)}</title><link>/news/{n}</link><guid>{n}</guid>"
        f"<pubDate>Mon, {n % 28 + 1} Jun 2026 10:00:00 GMT</pubDate>"
        f"<description><![CDATA[{f'<p>{words(60)}.</p>' * 5}]]></description></item>"
        for n in range(count)
    )
    return xml(f'<rss version="2.0"><channel><title>News</title>{entries}</channel></rss>')


def sitemap(origin: str, count: int) -> Answer:
    entries = "".join(
        f"<url><loc>{origin}/pages/{n}</loc><lastmod>2026-06-01</lastmod></url>"
        for n in range(count)
    )
    return xml(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>')


def product_feed(origin: str, count: int) -> Answer:
    items = "".join(
        f"<item><g:id>{n}</g:id><title>{words(5)}</title><description>{words(80)}</description>"
        f"<link>{origin}/products/item-{n}?variant={n}</link><g:price>249.00 SEK</g:price>"
        f"<g:image_link>{origin}/{n}.jpg</g:image_link><g:availability>in_stock</g:availability></item>"
        for n in range(count)
    )
    return xml(f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>')


def run(bench: Bench) -> None:
    times, ips = bench.times, (f"127.3.{n // 250}.{n % 250 + 1}" for n in range(10_000))
    with ExitStack() as stack:

        def serve(routes: dict[str, Route]) -> Site:
            return stack.enter_context(Site(routes, next(ips)))

        def copies(route: Route) -> list[str]:
            """Each is on another site, so none waits for its turn."""
            return [serve({"/": route}).url for _ in range(5)]

        html = page(40 * times)
        sheets = (") Tj 0 -5 Td (".join(words(12) for _ in range(40)) for _ in range(15 * times))
        report = Answer(pdf(*sheets), type="application/pdf")
        with served(bench.settings) as (http, _):
            bench.route(http, "/fetch, Markdown", [f"/fetch?url={url}" for url in copies(html)])
            bench.route(http, "/fetch, text", [f"/fetch?format=text&url={u}" for u in copies(html)])
            bench.route(http, "/fetch, PDF", [f"/fetch?url={url}" for url in copies(report)])
            bench.tool(http, "fetch", [{"url": url} for url in copies(html)])
        bench.crawl("codai_fetch, Markdown", "codai_fetch", f"url={copies(html)[0]}")

        news = serve({"/feed": feed(100 * times), "/robots.txt": "", "*": page(3)})
        bench.crawl("kody_news, one article", "kody_news", f"url={news.url}/feed", "max_articles=1")

        site = serve({"/robots.txt": "", "*": page(3)})
        site.routes["/sitemap.xml"] = sitemap(site.url, 5000 * times)
        bench.scrapy("sites", "add", site.url, "--bot", "todas", "--status", "connected")
        bench.crawl("todas_sitemap", "todas_sitemap")

        shop = serve({"*": Store(products=20).answer})
        shop.routes["/feed.xml"] = product_feed(shop.url, 2000 * times)
        store = ("--bot", "todas", "--status", "connected", "--feed", f"{shop.url}/feed.xml")
        bench.scrapy("sites", "add", shop.url, *store)
        bench.crawl(
            "night watch, product feed", "todas_night_watch", f"url={shop.url}", "weekly=no"
        )
