"""Which addresses codai_crawler finds, and which of them it indexes."""

import gzip

from sqlalchemy import select

from kodybot.codai.intake import Found, add
from kodybot.config import Config
from kodybot.demo.server import Answer, redirect, text_file
from kodybot.storage import blocks
from kodybot.storage.opening import open_state
from kodybot.storage.tables.codai import frontier
from kodybot.web.urls import site_of
from spiders.codai.crawler.frontier_task import MOST_EMPTY_STEPS
from tests.support.wire import links, page, paths

TASK = "codai_crawler"
STORY = "<p>Quinces are picked in October and keep until spring in a cool cellar.</p>" * 4


def asked(site):
    return [path for path in paths(site) if path not in ("/robots.txt", "/.well-known/tdmrep.json")]


def indexed(done, site):
    pages = (item["final_url"] for item in done.items if item["kind"] == "page")
    return sorted(url.removeprefix(site.url) for url in pages if url.startswith(f"{site.url}/"))


def reasons(config):
    with open_state(config).reading() as connection:
        return dict(connection.execute(select(frontier.c.url, frontier.c.reason)).all())


def urlset(*urls, lastmod=""):
    entries = "".join(f"<url><loc>{url}</loc><lastmod>{lastmod}</lastmod></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def test_the_sitemaps_that_robots_txt_names_are_read_and_are_not_pages(cli, serve):
    stranger, store = serve({"*": page()}), serve({})
    nested, remote, broken = (serve({"/": page(), "/a": page(), "/b": page()}) for _ in range(3))
    index = "".join(f"<sitemap><loc>{nested.url}/{n}</loc></sitemap>" for n in ("i", "x.gz", "t"))
    nested.routes |= {
        "/robots.txt": text_file(f"Sitemap: {nested.url}/i"),
        "/i": f"<sitemapindex>{index}</sitemapindex>",
        "/x.gz": Answer(gzip.compress(urlset(f"{nested.url}/a", stranger.url).encode()), type=None),
        "/t": text_file(f"{nested.url}/b?utm_source=map\n{nested.url}/report.pdf"),
    }
    remote.routes["/robots.txt"] = text_file(f"Sitemap: {store.url}/map.xml")
    store.routes["/map.xml"] = urlset(f"{remote.url}/a", f"{store.url}/own")
    broken.routes["/robots.txt"] = text_file("Sitemap: /bad\nSitemap: /good")
    broken.routes |= {"/bad": "<urlset><url>", "/good": urlset(f"{broken.url}/a")}

    done = cli.crawl(TASK, nested.url, remote.url, broken.url, max_pages=7)
    assert asked(nested) == ["/", "/i", "/x.gz", "/t", "/a", "/b"]
    assert indexed(done, remote) == indexed(done, broken) == ["/", "/a"]
    assert asked(store) == ["/map.xml"] and stranger.seen == []
    assert "not well-formed" in done.by_path["/bad"]["reason"]


def test_one_page_is_indexed_once_and_a_copy_steps_in_when_it_goes(cli, serve, database):
    def canonical(target, text="Other words."):
        return page(text, head=f'<link rel="canonical" href="{target}">')

    tracked = serve({"/": links("/a?utm_source=x&id=1", "/a?id=1&fbclid=2"), "/a": page()})
    twins = serve({"/": links("/a", "/b"), "/a": page(STORY), "/b": page(STORY)})
    variant = serve({"/print": canonical("/a"), "/a": canonical("/a")})
    dead_end = serve({"/print": canonical("/gone")})
    circle = serve({"/a/": canonical("/a"), "/a": redirect("/a/")})
    template = serve({"/a": canonical("/")})
    starts = {tracked: "/", twins: "/", variant: "/print", dead_end: "/print", circle: "/a/"}
    done = cli.crawl(TASK, *(site.url + path for site, path in starts.items()), f"{template.url}/a")

    assert asked(tracked) == ["/", "/a?id=1"]
    assert indexed(done, twins) == ["/", "/a"]
    assert indexed(done, variant) == indexed(done, template) == ["/a"]
    assert (indexed(done, dead_end), indexed(done, circle)) == (["/print"], ["/a/"])
    why = reasons(database)
    assert why[f"{twins.url}/b"] == f"it is a duplicate of {twins.url}/a"
    assert why[f"{variant.url}/print"] == f"its canonical address is {variant.url}/a"

    del twins.routes["/a"]
    assert indexed(cli.crawl(TASK, f"{twins.url}/a"), twins) == ["/b"]


def test_a_canonical_address_in_a_link_header_counts(cli, serve):
    headers = {"Link": '</style.css>; rel=preload, </a>; rel="canonical"'}
    site = serve({"/print": Answer(page("For paper."), headers=headers), "/a": page("On screen.")})
    assert indexed(cli.crawl(TASK, f"{site.url}/print"), site) == ["/a"]


def test_an_endless_site_ends_at_its_budget_with_its_plain_pages_first(cli, serve):
    def filters(seen):
        return Answer(links(f"{seen.path}&a=1", f"{seen.path}&b=1"))

    site = serve({"/": links("/list?x=1", "/about"), "/list": filters, "/about": page()})
    done = cli.crawl(TASK, site.url, max_per_site=4)
    assert asked(site) == ["/", "/about", "/list?x=1", "/list?x=1&a=1"]
    [skipped] = (item for item in done.items if item["kind"] == "skipped")
    assert "max_per_site=4" in skipped["reason"]


def test_a_chain_of_empty_pages_ends_and_real_text_starts_the_count_again(cli, serve):
    calendar = serve({f"/{month}": links(f"/{month + 1}") for month in range(4)})
    archive = serve(calendar.routes | {"/1": page(f'{STORY * 2}<a href="/2">older</a>'), "/2": ""})
    with open_state(Config.load(cli.env)).writing() as tx:
        for site in (calendar, archive):
            add(tx, [Found(site_of(site.url), [f"{site.url}/0"], depth=MOST_EMPTY_STEPS - 1)])
    cli.crawl(TASK)
    assert (asked(calendar), asked(archive)) == (["/0", "/1"], ["/0", "/1", "/2"])


def test_a_blocked_address_leaves_the_frontier_and_nothing_brings_it_back(cli, serve, database):
    site = serve({"/": links("/no", "/via"), "/no": page(), "/via": redirect("/no")})
    site.routes |= {"/robots.txt": text_file("Sitemap: /map"), "/map": urlset(f"{site.url}/no")}
    cli.crawl(TASK, site.url, max_pages=1)
    with open_state(database).writing() as tx:
        blocks.add(tx, [blocks.Block.of("codai", f"{site.url}/no")])
    site.routes["/"] += "changed"
    cli.crawl(TASK, site.url, f"{site.url}/no")
    assert asked(site) == ["/", "/", "/map", "/via"]
    assert f"{site.url}/no" not in reasons(database)


def test_an_address_is_crawled_once_however_it_is_spelled(cli, serve):
    links = "".join(f'<a href="{each}">x</a>' for each in ("/m%c3%b6ssa", "/m%C3%B6ssa", "/%C3%A5"))
    own = '<link rel="canonical" href="/m%C3%B6ssa">'
    site = serve(
        {
            "/": page(links),
            "/m%c3%b6ssa": page('<p>En mössa.</p><a href="/%6D%C3%B6ssa">x</a>', head=own),
            "/%C3%A5": redirect("/%c3%a5"),
            "/%c3%a5": page("<p>En å.</p>"),
        }
    )
    done = cli.crawl("codai_crawler", site.url)
    assert [path for path in paths(site) if "%" in path] == ["/m%c3%b6ssa", "/%C3%A5", "/%c3%a5"]
    assert [item["kind"] for item in done.items] == ["page"] * 3
    assert cli.crawl("todas_ranking_pages", f"{site.url}/m%c3%b6ssa").item["indexable"]
