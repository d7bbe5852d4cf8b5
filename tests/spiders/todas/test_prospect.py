import re

from kodybot.demo.server import Answer, text_file
from tests.support.stores import found, items, open_shop
from tests.support.wire import gaps, page, paths

TASK = "todas_prospect"
ITS_ROW = r"/|/robots\.txt|/sitemap[\w.?&=]+|/(products|collections|policies|pages)/[\w-]+"
WOO = '<meta name="generator" content="WooCommerce 9.4">'


def test_any_shop_is_audited_from_its_rows_pages_within_robots_txt(cli, serve):
    healthy = open_shop(cli, serve, products=1)
    in_a_page = open_shop(cli, serve, "terms-page", products=1)
    robots = text_file("User-agent: *\nDisallow: /policies/")
    guarded = open_shop(cli, serve, products=1, routes={"/robots.txt": robots})
    home = (
        '<a href="/produkt/mugg/">Mugg</a><a href="/?add-to-cart=5" class="product">Köp</a>'
        '<a href="/varukorg/">Varukorg</a><a href="/kopvillkor/">Köpvillkor</a><a href="/feed/">RSS</a>'
        "<p>Du har 30 dagars öppet köp.</p>"
    )
    woo = serve(
        {
            "/robots.txt": text_file("Sitemap: /wp-sitemap.xml"),
            "/wp-sitemap.xml": "<urlset><url><loc>/produkt-kategori/kok/</loc></url></urlset>",
            "/": page(home, head=WOO),
            "/produkt/mugg/": page(
                "<h1>Mugg</h1>PAGE_MARKER", head='<meta name="robots" content="noindex">'
            ),
            "/kopvillkor/": page("<main>Du har 60 dagars öppet köp.</main>"),
        }
    )
    refusing = serve({"/robots.txt": text_file(""), "*": Answer(status=403)})
    data = '{"@type":"Product","offers":{"price":"149","priceCurrency":"SEK"}}'
    mug = page(
        "<h1>Mugg</h1><p>199 kr</p>", head=f'<script type="application/ld+json">{data}</script>'
    )
    other = serve(
        {"/": page('<div class="product-card"><a href="/mugg">Mugg</a></div>'), "/mugg": mug}
    )
    done = cli.crawl(TASK, *(s.url for s in (healthy, in_a_page, guarded, woo, other, refusing)))
    assert not found(done, in_a_page) and "/pages/kopvillkor" in paths(in_a_page)

    [price] = (each for each in items(done, other) if each["check"] == "price-differs")
    assert price["evidence"] == "199 SEK in the page, but 149 SEK in structured data"

    assert found(done, healthy) == found(done, guarded) == found(done, refusing) == set()
    assert all(re.fullmatch(ITS_ROW, path) for path in paths(healthy))
    assert {path.split("/")[1] for path in paths(healthy)} >= {
        "products",
        "collections",
        "policies",
    }
    assert min(gaps(healthy.seen)) >= 1 and "Prospektlasning" in healthy.seen[0].agent
    assert not any(path.startswith("/policies") for path in paths(guarded))
    [overview] = items(done, guarded, "prospect")
    assert sum("Disallow: /policies/" in line for line in overview["not_looked_at"]) == 4
    assert paths(woo) == [
        *("/robots.txt", "/", "/wp-sitemap.xml", "/produkt-kategori/kok/", "/produkt/mugg/"),
        "/kopvillkor/",
    ]
    assert found(done, woo) >= {"noindex", "product-data-missing", "page-broken", "contradiction"}
    assert items(done, woo, "prospect")[0]["platform"] == "woocommerce"
    assert paths(refusing).count("/") == 1 and cli.files_holding("PAGE_MARKER") == []
