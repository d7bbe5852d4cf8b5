from kodybot.demo.server import Answer, redirect, text_file
from spiders.todas.data_study.study import INDICATORS
from tests.support.platforms import as_json
from tests.support.wire import gaps, page, paths

THEME = '<script src="//cdn.shopify.com/s/files/t.js"></script>'
PRODUCT = '<script type="application/ld+json">{"@type":"Product","name":"PAGE_MARKER"}</script>'
READY = {
    "/robots.txt": text_file("User-agent: *\nDisallow: /cart\nSitemap: /map.xml"),
    "/": page("<p>PAGE_MARKER</p>", head=THEME),
    "/llms.txt": text_file("# PAGE_MARKER"),
    "/.well-known/ucp": as_json({"ucp": {"version": "2026-08-25"}}),
    "/map.xml": "<sitemapindex><sitemap><loc>/sitemap_products_1.xml</loc></sitemap></sitemapindex>",
    "/sitemap_products_1.xml": "<urlset><url><loc>/</loc></url><url><loc>/products/a</loc></url></urlset>",
    "/products/a": page(head=PRODUCT),
    "/policies/refund-policy": page("<main>30 dagar</main>"),
}


def test_each_indicator_is_yes_no_or_unknown_within_ten_requests(cli, serve):
    ready = serve(READY)
    home = page('<a href="/produkt/a/?add-to-cart=1">A</a> Vi lämnade Shopify.')
    bare = serve(
        {
            "/robots.txt": text_file("User-agent: GPTBot\nDisallow: /"),
            "*": home.replace("<body>", '<body class="home woocommerce-no-js">'),
        }
    )
    www = serve(
        READY | {"/policies/refund-policy": redirect("/eleventh")}, name="www.shop.example.com"
    )
    moved = serve({"/": redirect(www.url)}, name="shop.example.com")
    shy = serve({"/robots.txt": Answer(status=403), "/": page("Hej"), "*": Answer(status=500)})
    down = serve({"/robots.txt": Answer(status=503), "/": page()})
    closed = serve({"/robots.txt": text_file("User-agent: TodasDatastudie\nDisallow: /")})
    refusing = serve({"/": Answer(status=430)})
    expected = {
        ready: ("shopify", True, True, True, True, True, True),
        bare: ("woocommerce", False, False, False, False, False, False),
        moved: ("shopify", True, True, True, True, True, None),
        shy: (None, None, None, None, None, None, False),
        down: (None,) * 7,
        closed: (None, True, *[None] * 5),
        refusing: (None, True, *[None] * 5),
    }
    (stores := cli.folder / "stores.csv").write_text(
        "\n".join(site.url for site in (*expected, www))
    )
    done = cli.crawl("todas_data_study", urls=stores)

    rows = {item["url"]: item for item in done.items if item["kind"] == "indicators"}
    for site, answers in expected.items():
        assert tuple(rows[f"{site.url}/"][name] for name in ("platform", *INDICATORS)) == answers
    assert rows[f"{bare.url}/"]["ai_robots_shut_out"] == ["GPTBot"] and "/produkt/a/" in paths(bare)
    assert len(moved.seen + www.seen) == 10 and min(gaps(moved.seen + www.seen)) >= 1
    assert paths(down) == paths(closed) == ["/robots.txt"] and len(refusing.seen) == 2
    assert {seen.agent for seen in ready.seen} == {
        "TodasDatastudie/1.0 (+https://todas.se/robotar)"
    }
    assert all(seen.headers["Signature"] for seen in ready.seen)
    totals = {
        each["indicator"]: (each["yes"], each["no"], each["unknown"]) for each in done.items[-8:]
    }
    assert (totals["llms_txt"], totals["platform shopify"]) == ((2, 1, 4), (2, 1, 4))
    assert cli.files_holding("PAGE_MARKER") == []
