import gzip
import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.demo.shopify import FAULTS
from kodybot.operations.findings import every_check
from kodybot.parsing.document import Document
from kodybot.parsing.shop_page import ShopPage
from kodybot.tasks.checks import Report
from kodybot.todas import offers, shopify
from kodybot.todas.checks import pages, prices, settings
from kodybot.todas.shopify import Product, Variant
from kodybot.todas.shown_price import on_page
from kodybot.todas.view import View
from spiders.todas.night_watch.merchant_feed import BadFeed, as_variant, faults_in, feed_items
from tests.support.wire import page

URL = "https://shop.example/products/mugg"
MUG = Product(
    "mugg",
    "Mugg",
    [Variant("1", "S", Decimal("149.50"), "", True), Variant("2", "L", Decimal(199), "", False)],
)
KEYS = "products variants offers price amount nodes edges node handle id hasVariant url".split()
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


def run(checks, fact):
    report = Report(checks)
    report.examine(fact)
    return {finding.check for finding in report.found}


def shop_page(body="", head="", url=URL):
    return ShopPage(url, Document(page(body, "Mugg", head, "sv"), url))


def with_data(**product):
    data = json.dumps({"@graph": [{"@type": "Product", **product}]})
    return shop_page(head=f'<script type="application/ld+json">{data}</script>')


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>149,50 kr</p>", set()),
        ("<p>150 kr</p>", set()),
        ("<s>249 kr</s> <b>199:-</b>", set()),
        ("<s>149,50 kr</s> <b>129 kr</b>", {"price-differs"}),
        ("<p>14 950 kr</p>", {"price-differs"}),
        ("<p>€13.50</p>", set()),
        ("<p>Fri frakt över 499 kr</p>", set()),
        (
            '<p><span class="was-price">149,50 kr</span> <span class="price">129 kr</span>',
            {"price-differs"},
        ),
        ("<p>Ordinarie pris 149,50 kr</p><p>Presentpapper 29 kr</p>", set()),
    ],
)
def test_the_price_that_a_page_shows(body, expected):
    stated = on_page(View(shop_page(f"<h1>Mugg</h1>{body}").document), "SEK", [MUG.prices])
    assert (
        run(prices.AGREEMENT, prices.Statement(URL, prices.THE_PAGE, stated, MUG, "SEK"))
        == expected
    )


@pytest.mark.parametrize(
    ("product", "expected"),
    [
        (dict(offers={"lowPrice": 149.5}), set()),
        (dict(offers={"price": "199.000", "availability": "OutOfStock"}), set()),
        (dict(offers={"price": "199", "url": "?variant=1"}), {"price-differs"}),
        (dict(hasVariant=[{"sku": "L", "offers": {"availability": "InStock"}}]), {"stock-differs"}),
        (dict(offers={"price": "13", "priceCurrency": "EUR"}), set()),
        (dict(offers={"price": "199", "priceCurrency": "USD"}), {"currency-differs"}),
    ],
)
def test_structured_data_is_compared_variant_by_variant(product, expected):
    stated = offers.in_structured_data(with_data(**product))
    assert run(prices.AGREEMENT, prices.Statement(URL, "data", stated, MUG, "SEK")) == expected


@given(ANY_JSON)
def test_json_of_any_shape_is_read_without_error(data):
    listed = shopify.product_list({"products": [data]})
    stated = offers.in_structured_data(with_data(offers=data, hasVariant=data))
    stated += offers.in_ucp({"variants": data})
    stated += [v for each in offers.in_storefront({"products": data}).values() for v in each]
    found = run(
        prices.AGREEMENT, prices.Statement(URL, "data", stated, (listed or [MUG])[0], "SEK")
    )
    assert found <= {check.id for check in prices.AGREEMENT}


@pytest.mark.parametrize(
    ("url", "canonical", "wrong"),
    [
        ("https://shop.example/collections/a/products/mugg?variant=1", URL, False),
        (URL, "https://www.shop.example/products/mugg/", False),
        (URL, "https://old.example/products/mugg", True),
        (URL, "/products/annan", True),
    ],
)
def test_a_canonical_address_may_differ_in_form_only(url, canonical, wrong):
    fact = shop_page(head=f'<link rel="canonical" href="{canonical}">', url=url)
    assert bool(run((pages.canonical_wrong,), fact)) == wrong


def test_plain_http_is_a_finding():
    variant = settings.DomainVariant("http://a.se/", "https://a.se/", "http://a.se/", 200)
    assert run(settings.SETTINGS, variant) == {"https-missing"}


def test_a_feed_may_be_a_gzipped_table():
    table = (
        "\ufeffid\ttitle\tdescription\tlink\timage link\tprice\tavailability\r\n"
        f"S\tMugg\tBlå\t{URL}\t{URL}.jpg\t1,299.00 SEK\tin stock\r\n"
        f"L\tMugg\t\t{URL}\t{URL}.jpg\t199\tpreorder\r\n"
    )
    good, bad = feed_items(gzip.compress(table.encode()))
    assert not list(faults_in(good)) and as_variant(good, 0)[1:5] == ("S", 1299, "SEK", True)
    assert list(faults_in(bad)) == [
        "lack description",
        "have no amount and currency in price",
        "lack availability_date",
    ]
    with pytest.raises(BadFeed):
        list(feed_items(b"Not found"))


@pytest.mark.parametrize(
    "feed",
    [
        '<rss xmlns:g="urn:g"><item><g:structured_title><g:digital_source_type>default'
        "</g:digital_source_type><g:content>Mugg</g:content></g:structured_title></item></rss>",
        '<rss xmlns:g="urn:g"><item><g:structured_title>Mugg</g:structured_title></item></rss>',
        'id\tlink\tstructured_title\n1\t\ttrained_algorithmic_media:"Mugg"',
        "id,link,structured title(digital_source_type:content)\n1,,:Mugg",
    ],
)
def test_a_structured_title_stands_in_for_the_title(feed):
    [item] = feed_items(feed.encode())
    assert item["title"] == "Mugg" and "lack description" in faults_in(item)


def test_every_fault_in_the_sample_store_names_a_check():
    assert set(FAULTS.values()) <= every_check().keys()


def test_an_amount_in_another_currency_does_not_hide_the_markets_price():
    body = f"<h1>Mugg</h1><p>Inslagning SEK 29</p>{'<p>Diskas för hand.</p>' * 14}<p>EUR 16.95</p>"
    [stated] = on_page(View(shop_page(body).document), "EUR", [MUG.prices])
    assert (str(stated.price), stated.currency) == ("16.95", "EUR")


@pytest.mark.parametrize(
    "unseen",
    [
        '<script>t = "Translation missing: sv.a"</script>',
        "<style>/* Liquid error: b */</style>",
        "<template><script>// Liquid error: c</script></template>",
        "<noscript><style>/* Liquid error: d */</style></noscript>",
    ],
)
def test_a_theme_error_counts_where_it_is_shown_whatever_the_scripts_say(unseen):
    assert run(pages.HEALTH, shop_page(f"<p>Mugg</p>{unseen}")) == set()
    assert run(pages.HEALTH, shop_page(f"<p>Liquid error: e</p>{unseen}")) == {"theme-error"}
