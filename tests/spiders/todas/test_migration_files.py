import csv
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders.todas.migration import sheets
from spiders.todas.migration.addresses import Addresses, slug_of
from spiders.todas.migration.descriptions import Mender
from spiders.todas.migration.export import Export
from spiders.todas.migration.prices import Prices
from spiders.todas.migration.records import Category, Product, TaxRate, Variation, Variations
from spiders.todas.migration.settings import Settings
from spiders.todas.migration.shopify import convert
from tests.support.woocommerce import product, variable, variation

STORE = "https://s.example/"
SWEDEN = [
    {"id": 1, "rate": "19"},
    {"id": 2, "country": "DK", "rate": "20"},
    {"id": 3, "country": "SE", "rate": "0", "postcodes": ["98*"]},
    {"id": 4, "country": "SE", "rate": "25.0000"},
    {"id": 5, "country": "SE", "rate": "12"},
    {"id": 6, "country": "SE", "rate": "6", "class": "books"},
]
QUEBEC = [
    {"country": "CA", "rate": "5"},
    {"country": "CA", "state": "ON", "rate": "13"},
    {"country": "CA", "state": "QC", "rate": "10", "priority": 2, "compound": True},
    {"rate": "1", "priority": 3, "postcodes": ["H1A1A1...H3A1A1"], "cities": ["MONTREAL"]},
]
MONTREAL = dict(default_country="CA:QC", store_postcode="H2X 1Y4", store_city="Montreal")


def converted(record, variations=(), **settings):
    records = [*map(Variation.model_validate, variations)]
    result = convert(Product.model_validate(record), records, "h", Settings(**settings), ["Kök"])
    return result.rows, [check for check, _ in result.losses]


def prices(rates=SWEDEN, add_tax=None, **options):
    options = dict(calc_taxes="yes", prices_include_tax="no", default_country="SE") | options
    return Prices(options, [*map(TaxRate.model_validate, rates)], add_tax)


def exported(folder, records, categories=()):
    export = Export(STORE, folder, Settings())
    products = [(f"{STORE}p/{each['id']}/", Product.model_validate(each)) for each in records]
    for each in products:
        export.survey(*each)
    export.plan([*map(Category.model_validate, categories)], {}, "c")
    for each in products:
        list(export.product(*each, Variations()))
    list(export.categories())
    paths = export.publish()
    return {p: list(csv.DictReader(p.read_text("utf-8").splitlines(True))) for p in paths}


def mended(html):
    addresses = Addresses(STORE)
    addresses.move(f"{STORE}produkt/bl%c3%a5/", "/products/bla")
    mender = Mender(addresses, f"{STORE}produkt/mugg/")
    return mender.mend(html), [check for check, _ in mender.losses]


@pytest.mark.parametrize(
    ("store", "changes", "price", "before"),
    [
        (prices(), {}, "500.00", "625.00"),
        (prices(), {"tax_class": "books"}, "424.00", "530.00"),
        (prices(), {"tax_class": "zero-rate"}, "400.00", "500.00"),
        (prices(), {"tax_status": "shipping"}, "400.00", "500.00"),
        (prices(), {"price": "0.90", "on_sale": False}, "1.13", ""),
        (prices(tax_display_shop="excl"), {}, "500.00", "625.00"),
        (prices(price_num_decimals="0"), {"price": "399"}, "499.00", "625.00"),
        (prices(prices_include_tax="yes"), {}, "400.00", "500.00"),
        (prices(calc_taxes="no"), {"price": "99.125"}, "99.13", "500.00"),
        (prices(add_tax=False), {}, "400.00", "500.00"),
        (prices(default_country="DE"), {}, "476.00", "595.00"),
        (prices(tax_based_on="base", store_postcode="981 31"), {}, "400.00", "500.00"),
        (prices(QUEBEC, **MONTREAL), {}, "462.00", "577.50"),
        (prices(QUEBEC, **MONTREAL, tax_based_on="base"), {}, "466.40", "583.00"),
        (prices(QUEBEC, **MONTREAL, tax_display_shop="excl"), {}, "400.00", "500.00"),
        (prices(QUEBEC, True, **MONTREAL, tax_display_shop="excl"), {}, "462.00", "577.50"),
    ],
)
def test_the_price_is_what_a_customer_paid(store, changes, price, before):
    [row], _ = converted(product(1, price="400", regular_price="500") | changes, prices=store)
    assert (row["Price"], row["Compare-at price"]) == (price, before)


def test_each_variation_has_its_own_tax_class_or_its_products():
    variations = [
        variation(1, {"S": "a"}, price="100", tax_class=""),
        variation(2, {"S": "b"}, price="100", tax_class="parent"),
    ]
    record = variable(9, S=["a", "b"]) | {"tax_class": "books"}
    rows, _ = converted(record, variations, prices=prices())
    assert [row["Price"] for row in rows] == ["125.00", "106.00"]
    assert "Tax class: books" in rows[0]["Tags"]


@pytest.mark.parametrize(
    ("store", "shown", "losses", "status"),
    [
        (prices(), "<bdi>1&nbsp;250,00&nbsp;<span>&#107;&#114;</span></bdi>", [], "active"),
        (prices(prices_include_tax="yes"), "800:- exkl. 25% moms", [], "active"),
        (prices(), "<del>1 250</del> <ins>1 125</ins>", ["price-differs"], "active"),
        (Prices({}), "1.250,00", ["price-unknown"], "draft"),
    ],
)
def test_a_price_that_the_store_does_not_show_is_reported(store, shown, losses, status):
    [row], found = converted(product(1, price="1000", price_html=shown), prices=store)
    assert (found, row["Status"]) == (losses, status)


@given(st.decimals("0.01", "99999", places=2), st.sampled_from("012"))
def test_our_own_price_never_differs_from_itself(entered, decimals):
    store, record = prices(price_num_decimals=decimals), product(1, price=str(entered))
    price = Decimal(converted(record, prices=store)[0][0]["Price"])
    assert abs(price - entered * Decimal("1.25")) <= Decimal(10) ** -int(decimals)
    assert converted(record | {"price_html": f"{price:,} kr"}, prices=store)[1] == []


def test_a_sale_stock_and_weight_carry_over():
    record = product(1, name="Kopp &amp; fat<br><2 dl", price="99.5", sale_price="99.5")
    record |= dict(manage_stock=True, stock_quantity=-2, backorders="notify", status="draft")
    [row], losses = converted(record | {"weight": "1,5"}, weight_unit="lbs")
    assert (row["Title"], row["Status"], losses) == ("Kopp & fat <2 dl", "draft", [])
    assert (row["Price"], row["Compare-at price"]) == ("99.50", "149.00")
    assert (row["Inventory quantity"], row["Continue selling when out of stock"]) == (
        "-2",
        "continue",
    )
    assert (row["Weight value (grams)"], row["Weight unit for display"]) == ("680", "lb")
    assert (row["Option1 name"], row["Option1 value"]) == ("Title", "Default Title")
    assert converted(record | {"date_on_sale_to": "2027-02-01T00:00:00"})[1] == ["sale-ends"]


def test_sold_out_stays_sold_out_and_nothing_becomes_free():
    [row], losses = converted(product(1, stock_status="outofstock", price="", regular_price=""))
    assert (row["Inventory tracker"], row["Inventory quantity"]) == ("shopify", "0")
    assert (row["Status"], losses) == ("draft", ["price-missing"])
    [row], _ = converted(product(1, stock_status="outofstock", manage_stock=True, stock_quantity=2))
    assert row["Inventory quantity"] == "0"


@pytest.mark.parametrize(
    ("changes", "check", "published", "tags"),
    [
        ({"post_password": "x"}, "password-protected", "FALSE", "Kök"),
        ({"status": "future"}, "not-published", "FALSE", "Kök"),
        ({"purchasable": False}, "not-for-sale", "FALSE", "Kök"),
        ({"catalog_visibility": "hidden"}, "hidden-from-catalogue", "FALSE", "Kök"),
        ({"catalog_visibility": "search"}, "not-in-collections", "TRUE", "Unlisted: Kök"),
        ({"stock_status": "outofstock"}, "not-in-collections", "TRUE", "Unlisted: Kök"),
        (
            {"attributes": [{"name": "Inköp", "visible": False, "options": ["40"]}]},
            *("details-left-out", "TRUE", "Kök"),
        ),
    ],
)
def test_what_was_hidden_stays_hidden_and_is_listed(changes, check, published, tags):
    [row], losses = converted(product(1, **changes), hides_sold_out=True)
    assert (losses, row["Published on online store"], row["Tags"]) == ([check], published, tags)


def test_a_choice_buys_the_first_variation_that_fits_and_the_rest_is_listed():
    variations = [
        variation(1, {"Färg": "Röd"}, image={"src": "r.jpg"}, menu_order=1),
        variation(2, {"Färg": "Röd", "Storlek": "M"}, price="120"),
        variation(3, {"Färg": "Röd", "Storlek": "S"}, price="130", menu_order=2),
        variation(4, {"Färg": "Blå", "Storlek": "S"}, status="private"),
        variation(5, {"Färg": "Blå", "Storlek": "M"}, price=""),
        variation(6, {"Färg": "Blå", "Storlek": "XL"}),
    ]
    record = variable(9, Färg=["Röd", "Blå"], Storlek=["S", "M"]) | {"manage_stock": True}
    rows, losses = converted(record | {"sku": ""}, variations)
    assert [(row["Option2 value"], row["Price"]) for row in rows] == [
        ("S", "99.00"),
        ("M", "120.00"),
    ]
    assert rows[0]["Variant image URL"] == rows[1]["Product image URL"] == "r.jpg"
    assert rows[0]["Status"] == "active"
    assert "Title" not in rows[1] and losses == ["variation-left-out", "stock-shared"]


def test_variations_do_not_share_their_products_sku():
    variations = [
        variation(n, {"S": str(n)}, sku=sku) for n, sku in ((1, "M9"), (2, "M9"), (3, "X"))
    ]
    rows, losses = converted(variable(9, S=["1", "2", "3"]), variations)
    assert ([row["SKU"] for row in rows], losses) == (["", "", "X"], ["sku-repeated"])


def test_shopifys_limits_are_reported():
    many = [str(n) for n in range(500)]
    too_many = converted(variable(1, A=many, B=many, C=many), [variation(2, {})])
    assert too_many == ([], ["too-many-variants"])
    rows, losses = converted(product(1, images=[{"src": src} for src in many]))
    assert (len(rows), losses) == (250, ["too-many-images"])


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "b"]), st.sampled_from(["", "c", "d"])), min_size=1
    )
)
def test_each_variation_is_written_or_listed(choices):
    variations = [variation(n, {"X": x, "Y": y}) for n, (x, y) in enumerate(choices, 1)]
    rows, losses = converted(variable(99, X=["a", "b"], Y=["c", "d"]), variations)
    assert len({(row["Option1 value"], row["Option2 value"]) for row in rows}) == len(rows)
    assert ("variation-left-out" in losses) == (len({row["SKU"] for row in rows}) < len(choices))


NAMES = st.sampled_from(["Dam", "Skor", "skor!", "Dam > Skor", "Category: Dam", "a, b", "=", "★"])


@given(st.lists(st.tuples(NAMES, st.integers(0, 8), NAMES), min_size=1, max_size=8))
def test_a_collections_tag_selects_its_products_and_those_below(tmp_path_factory, drawn):
    parents = {n: parent % n for n, (_, parent, _) in enumerate(drawn, 1)}
    categories = [dict(id=n, name=d[0], parent=parents[n]) for n, d in enumerate(drawn, 1)]
    records = [
        product(n, categories=[categories[n - 1]], tags=[{"name": tag}])
        for n, (*_, tag) in enumerate(drawn, 1)
    ]
    products, _, collections, _ = exported(
        tmp_path_factory.mktemp("m"), records, categories
    ).values()
    for n, row in enumerate(products, 1):
        tags, line = set(map(slug_of, row["Tags"].split(","))), {n}
        while n := parents[n]:
            line.add(n)
        assert {i for i, c in enumerate(collections, 1) if slug_of(c["Tag"]) in tags} == line


@pytest.mark.parametrize(
    "html",
    [
        "<p>Ca 3 dl [± 10 %], [sic], [NY], [1], [EU_42], [size S=36 M=38], [a = b och c]</p>\n<p></p>",
        '<a href="https://other.example/produkt/blå/?a[b_c]=1">x</a> <a href="#upp">y</a>',
        '<a href="mailto:a@s.example">a</a><style>a[data_x] {}</style>',
    ],
)
def test_ordinary_text_stays_as_it_is(html):
    assert mended(html) == (html, [])


@pytest.mark.parametrize(
    ("html", "after", "check"),
    [
        ('[vc_row][col w="1/2"]Ull.[/col][col]Lin [sic][/col][/vc_row]', "Ull. Lin [sic]", "shortcodes-removed"),
        ("[tab title=&#8221;Råd &lt;3&#8243;]Tvätta[/tab]", "<strong>Råd &lt;3</strong><br>Tvätta", "shortcodes-removed"),
        ('<p>[contact-form-7 id="1" title="F"]</p>\n<p>[table id=3 /][Map z="1"]A[rev_slider hem][gallery]</p>', "<p>A</p>", "shortcodes-removed"),
        ('<p><!-- wp:block {"ref":5} /--></p>A', "A", "shortcodes-removed"),
        ("A [wcm_restrict]kod[/wcm_restrict]B", "A B", "hidden-text-left-out"),
        ('[row disabled="on"]a[row]b[/row]c[/row]d', "d", "hidden-text-left-out"),
        ("<p><!-- wp:paragraph --></p>\n<p>A<!-- inköp 40 --></p>", "<p>A</p>", None),
        ("<a href='http://www.s.example/produkt/blå?utm_source=x#m'>", '<a href="/products/bla#m">', None),
        ('<a href="../bl%C3%A5/">', '<a href="/products/bla">', None),
        ('<a href="/produkt/blå/?add-to-cart=1">', None, "link-to-old-store"),
        ("Se https://s.example/villkor.", None, "link-to-old-store"),
        ('<img src="/wp-content/uploads/a.jpg">', None, "file-on-old-host"),
        ('<img srcset="https://cdn.example/s.example/wp-content/a.jpg 2x">', None, "file-on-old-host"),
        ("<script>go()</script>", None, "code-in-description"),
        ("<p>https://v.example/1</p>", '<p><a href="https://v.example/1">https://v.example/1</a></p>', "embed-left-out"),
    ],
)  # fmt: skip
def test_what_only_worked_in_wordpress_is_mended_or_reported(html, after, check):
    assert mended(html) == (after or html, [check] if check else [])


def test_full_files_are_split_and_no_two_products_share_a_handle(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_BYTES", 1500)
    (tmp_path / "redirects-2.csv").write_text("from an earlier run")
    records = [product(n, slug="bl%c3%a5-mugg" if n < 10 else "bla-mugg") for n in range(1, 11)]
    files = exported(tmp_path, records)
    parts = [path for path in files if path.name.startswith("products")]
    assert len(parts) > 1 and all(path.stat().st_size <= 1500 for path in parts)
    assert [row["URL handle"] for path in parts for row in files[path]] == [
        *(f"bla-mugg-{n}" for n in range(1, 10)),
        "bla-mugg",
    ]
    assert not (tmp_path / "redirects-2.csv").exists()
