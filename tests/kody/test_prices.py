import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.kody.prices import prices
from kodybot.parsing.document import Document
from kodybot.parsing.shop_page import ShopPage
from tests.support.wire import page


def read(body, lang="en", head="", host="shop.example", path="/"):
    document = Document(page(body, head=head, lang=lang), f"https://{host}{path}")
    return [f"{price.amount} {price.currency}" for price in prices(document)]


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("lang", "shown", "price"),
    [
        ("en", "2 par fra 349 kr.", "349 DKK"),
        ("da", "1.299,95 kr.", "1299.95 DKK"),
        ("da", "kr. 1.299,-", "1299 DKK"),
        ("da", "Kr.49,5", "49.50 DKK"),
        ("da", "DKK 12.500", "12500 DKK"),
        ("da", "Før 499 kr. Nu 399 kr.", "399 DKK"),
        ("da", "Spar 100 kr. Kun 299,-", "299 DKK"),
        ("da", "Fri fragt over 499 kr.<p>89 kr.", "89 DKK"),
        ("da", "<s>499 kr.</s> <span>3</span><span>99</span> kr.", "399 DKK"),
        ("da", '<span class="price--compare">499 kr.</span> 399 kr.', "399 DKK"),
        ("sv", "1&nbsp;299 kr", "1299 SEK"),
        ("en", "1 299:-", "1299 SEK"),
        ("sv", "49:90 kr", "49.90 SEK"),
        ("sv", "Ord. pris 599:- 3 för 249 kronor", "249 SEK"),
        ("sv", "12\u202f995,00 SEK", "12995 SEK"),
        ("nb", "kr 2 499,–", "2499 NOK"),
        ("is", "12.990 kr.", "12990 ISK"),
        ("fi", "1 234,56 €", "1234.56 EUR"),
        ("ro", "1.299,99 lei", "1299.99 RON"),
        ("ro", "1.299<sup>99</sup> <span>Lei</span>", "1299.99 RON"),
        ("ro", "2.499<sup><small>,</small>90</sup> RON", "2499.90 RON"),
        ("ro", "doar 120 de lei", "120 RON"),
        ("en", "Pack of 2 $1,299.50", "1299.50 USD"),
        ("en", "199 kr", "199 None"),
        ("da", '<span class="price">1.299</span>', "1299 DKK"),
        ("da", '<b class="price">49</b><b class="price-minor">95</b> kr.', "49.95 DKK"),
        ("da", '<b class="price">kr. 249</b><b>20% rabat</b>', "249 DKK"),
        ("da", '<b class="shipping-price">39 kr.</b> 249 kr.', "249 DKK"),
        ("da", '<b class="price--compare"><s>499 kr.</s> 399 kr.</b>', "399 DKK"),
        ("sv", "Lägsta pris senaste 30 dagarna: 199 kr<p>249 kr", "249 SEK"),
        ("nb", "Veiledende pris kr 999,-<p>kr 799,-", "799 NOK"),
        ("de", "statt 4.50CHF 2.25", "2.25 CHF"),
        ("fr", '<b class="prix">12€<sup>99</sup></b>', "12.99 EUR"),
        ("en-IN", "Rs. 1,23,456", "123456 INR"),
        ("ne-NP", "Rs 900", "900 NPR"),
        ("en", "Rs 900", "900 None"),
        ("da", "Rs 900", "900 None"),
        ("en-IN", '<meta itemprop="priceCurrency" content="LKR">Rs 900', "900 LKR"),
        ("es-MX", "$900", "900 MXN"),
        ("zh-Hans-CN", "¥900", "900 CNY"),
        ("ko", "30,000원", "30000 KRW"),
    ],
)
def test_written_prices(lang, shown, price):
    assert read(f"<h1>Thing</h1><p>{shown}</p>", lang) == [price]


@pytest.mark.parametrize(
    "shown", ["Åbent 10:00-17:30", "3 krus, 35 cl", "Ring 70 12 34 56", "0,00 kr.", "på 30 sek."]
)
def test_numbers_that_are_not_prices(shown):
    assert read(shown, "da") == []


def test_the_country_tells_kroner_apart_when_the_language_does_not():
    assert read("199 kr", host="shop.no") == ["199 NOK"]


def test_the_main_price_is_the_first_after_the_heading():
    assert read("<p>Gavekort 100 kr.</p><h1>Krus</h1><p>249 kr.</p>", "da") == [
        "249 DKK",
        "100 DKK",
    ]


@pytest.mark.parametrize(
    ("head", "price"),
    [
        (json_ld({"offers": {"price": "249.000", "priceCurrency": "SEK"}}), "249 SEK"),
        (json_ld({"@graph": [{"offers": [{"price": 19.9, "priceCurrency": "eur"}]}]}), "19.90 EUR"),
        (json_ld({"offers": {"lowPrice": "1.299,00", "priceCurrency": "DKK"}}), "1299 DKK"),
        (json_ld({"isRelatedTo": {"offers": {"price": 5}}, "offers": {"price": [1]}}), "7 DKK"),
        ('<script type="application/ld+json">' + "[" * 9999 + "</script>", "7 DKK"),
        (
            '<meta itemprop="price" content="1.500"><meta itemprop="priceCurrency" content="NOK">',
            "1.50 NOK",
        ),
        (
            '<meta property="og:price:amount" content="89,95"><meta property="og:price:currency" content="RON">',
            "89.95 RON",
        ),
    ],
)
def test_machine_readable_prices_come_first(head, price):
    assert read("7 kr.", "da", head)[0] == price


@pytest.mark.parametrize(
    "other",
    [
        "<p>499 kr. ",
        "<p>83,00 kr./kg<p>",
        "<p>Jmf-pris 83 kr<p>",
        "<p>199,20 kr. ekskl. moms<p>",
        "<p>Rate de la 21 lei<p>",
        "<p>21 kr/mån<p>",
        '<a href="/b"><div class="price">99 kr.</div></a>',
        '<div class="related"><p class="price">99 kr.</div>',
        '<p>Gaveindpakning 25 kr.<p class="product-price">',
        '<p class="regular-price">499 kr.<p class="sale-price">',
    ],
)
def test_a_lesser_price_follows_the_main_one(other):
    found = read(f"<h1>Krus</h1>{other}249 kr.", "da")
    assert found[0] == "249 DKK" and len(found) == 2


@pytest.mark.parametrize(
    ("stated", "shown"),
    [
        (["199", "249"], "249 kr."),
        (["199.20"], "249 kr."),
        (["24900"], "249 kr."),
        (["299"], "<del>299 kr.</del> 249 kr."),
        (["299"], '<p class="price">249 kr.'),
        (["249"], "Gaveindpakning 125 kr."),
        (["249"], '<p class="price">199 kr.<p class="price">249 kr.'),
    ],
)
def test_the_main_price_is_the_one_that_a_visitor_pays(stated, shown):
    head = json_ld({"offers": [{"price": price} for price in stated]})
    assert read(f"<h1>Krus</h1>{shown}", "da", head)[0] == "249 DKK"


def test_other_products_prices_count_on_a_listing_but_not_for_a_sold_out_product():
    others = '<div class="carousel"><a href="/b">Kop 99 kr.</a></div>'
    assert read(f"<h1>Krus</h1>{others}", "da") == ["99 DKK"]
    assert read(f'<h1>Krus</h1><p class="sold-out">Udsolgt</p>{others}', "da") == []


def test_structured_data_is_read_inside_comment_marks():
    head = '<script type="application/ld+json">//<![CDATA[\n{"price": 5}\n//]]></script>'
    assert read("", "da", head) == ["5 DKK"]


@given(
    st.integers(100, 99_999_999),
    st.sampled_from([(".", ","), (" ", ","), ("\xa0", ","), (",", "."), ("", ","), ("", ".")]),
    st.sampled_from(["{} kr.", "kr. {}", "DKK {}", "Pris: {} DKK inkl. moms"]),
)
def test_any_amount_in_any_usual_form_is_read_exactly(cents, separators, form):
    amount = Decimal(cents) / 100
    written = f"{amount:,.2f}".translate(dict(zip(map(ord, ",."), separators, strict=True)))
    [price] = read(form.format(written), "da")
    assert Decimal(price.split()[0]) == amount and price.endswith("DKK")


def scope(kind, inside, more=""):
    return f'<div itemscope itemtype="https://schema.org/{kind}" {more}>{inside}</div>'


def priced(amount):
    return scope("Offer", f'<span itemprop="price">{amount}</span> kr.', 'itemprop="offers"')


CARDS = {
    "linked": lambda n: scope("Product", f'<a href="/{n}">Skærm</a>{priced(n)}'),
    "named": lambda n: scope("Product", f'<b itemprop="name">Lampe {n}</b>{priced(n)}'),
    "bare": lambda n: scope("Product", f'<meta itemprop="price" content="{n}">'),
    "unscoped": lambda n: f'<a href="/{n}"><span itemprop="price">{n}</span> kr.</a>',
    "json": lambda n: json_ld({"name": "Skærm", "url": f"/{n}", "offers": {"price": n}}),
}
META = '<meta itemprop="price" content="899">'


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize(
    "layout",
    [
        '<h1>Lampe</h1><p class="price">899 kr.</p>{}',
        '{}<h1>Lampe</h1><p class="price">899 kr.</p>',
        "<h1>Lampe</h1><p>899 kr.</p>{}",
        '<meta property="product:price:amount" content="899"><h1>Lampe</h1>{}',
        scope("Product", "<h1>Lampe</h1>{}" + META),
        "<h1>Lampe</h1>{}" + META,
        "<h1>Lampe</h1>{}" + scope("Product", f'<meta itemprop="name" content="Lampe">{META}'),
        "<h1>Lampe</h1>{}" + json_ld({"name": "Lampe", "offers": {"price": 899}}),
    ],
)
def test_a_neighbours_price_is_not_the_main_one(card, layout):
    assert read(layout.replace("{}", CARDS[card](49) + CARDS[card](120)), "da")[0] == "899 DKK"


def variants(form, *addresses):
    offers = [
        {"url": url, "price": n, "sku": f"S{n}"}
        for url, n in zip(addresses, (100, 180), strict=True)
    ]
    if form == "offers":
        return json_ld({"@type": "Product", "url": "/p", "offers": offers})
    if form == "aggregate":
        return json_ld({"offers": {"lowPrice": 100, "url": "/p", "offers": offers}})
    products = [
        {"url": each["url"], "sku": each["sku"], "offers": {"price": each["price"]}}
        for each in offers
    ]
    if form == "microdata":
        metas = (
            "".join(f'<meta itemprop="{k}" content="{v}">' for k, v in o.items()) for o in offers
        )
        return scope("Product", "".join(scope("Offer", each) for each in metas))
    return json_ld(
        {"@type": "ProductGroup", "hasVariant": products} if form == "group" else products
    )


@pytest.mark.parametrize("form", ["offers", "aggregate", "group", "list", "microdata"])
@pytest.mark.parametrize("shown", ["", '<p class="price">100 kr.'])
@pytest.mark.parametrize(
    ("addresses", "path", "price"),
    [
        (("?variant=1", "?variant=2"), "/p?variant=2", 180),
        (("/p?variant=21", "/p?variant=2"), "/collections/x/p?utm_source=a&variant=2&ref=b", 180),
        (("/p?c=red&s=m", "/p?c=r%c3%b8d&s=m"), "/p?s=m&c=r%C3%B8d", 180),
        (("/p/red", "/p/blue"), "/p/blue", 180),
        (("/p", "/p"), "/p?sku=S180", 180),
        (("?variant=1", "?variant=2"), "/p?variant=3", 100),
        (("?variant=1", "?variant=2"), "/p", 100),
    ],
)
def test_the_address_chooses_the_variant(form, shown, addresses, path, price):
    assert (
        read(f"<h1>Lampe</h1>{shown}{variants(form, *addresses)}", "da", path=path)[0]
        == f"{price} DKK"
    )


@pytest.mark.parametrize(
    "script",
    [
        '{"offers":{"price":"899","priceCurrency":"DKK",},}',
        '{"name":"55" TV"\n "sku": , "offers":{/* pris */ "price":899.00,"priceCurrency":"DKK"}}',
        '{"name":"say "hi", ok" "d":"\\x" "offers":[,{"price":899,00 // kr\n"priceCurrency":"DKK"',
        "{'offers':{'Price':899,'priceCurrency':'DKK'}}",
    ],
)
def test_faulty_json_ld_gives_its_price_and_is_still_invalid(script):
    head = f'<script type="application/ld+json">{script}</script>'
    assert read("", head=head) == ["899 DKK"]
    assert ShopPage("", Document(head, "https://shop.example/")).unreadable_json_ld == 1


def test_prices_far_down_the_page_follow_the_main_one():
    data = json_ld({"@type": "Product", "name": "Lamp", "offers": {"price": 899}})
    body = "<div><h1>Lamp</h1><p class=price>899 kr.</p></div><p>Montering koster 250 kr.</p>"
    assert read(body, "da", data) == ["899 DKK", "250 DKK"]
