import csv
import json

import pytest

from kodybot.demo.server import Answer, redirect
from tests.support.wire import gaps, paths, wait_until
from tests.support.woocommerce import (
    BASIC,
    KEY,
    KEYS,
    SECRET,
    WooCommerce,
    product,
    variable,
    variation,
)

TASK = "todas_migration"


@pytest.fixture
def connect(cli, serve):
    def connect(route, tls=True):
        site = serve({"*": route}, tls=tls)
        cli.run("sites", "add", site.url, "--bot", "todas", "--status", "connected")
        cli.env |= KEYS
        return site

    return connect


def sheet(cli, name):
    with (cli.folder / "out" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def migrate(cli, site, **arguments):
    return cli.crawl(TASK, site.url, out=cli.folder / "out", **arguments)


def assert_no_keys(cli, done):
    for secret in (KEY, SECRET, BASIC):
        assert cli.files_holding(secret) == [] and secret not in done.err + done.out


def test_everything_is_written_or_listed_and_the_keys_stay_out(cli, connect):
    sizes = [str(n) for n in range(120)]
    products = [
        *map(product, range(1, 101)),
        variable(101, Storlek=sizes),
        variable(102, A=["1"], B=["1"], C=["1"], D=["1"]),
        product(103, type="grouped"),
        product(104, permalink="/shop/mugg/", name="=1+1"),
        product(105, images="none"),
    ]
    variations = {
        101: [variation(1000 + n, {"Storlek": size}) for n, size in enumerate(sizes)],
        102: [variation(2000, dict.fromkeys("ABCD", "1"))],
    }
    site = connect(WooCommerce(products, variations))
    done = migrate(cli, site, options=["-L", "DEBUG"], fail_on="error", code=3)

    rows = sheet(cli, "products")
    assert len(rows) == 100 + 120 + 1
    assert [row["Option1 value"] for row in rows if row["URL handle"] == "mugg-101"] == sizes
    assert (rows[0]["Price"], rows[0]["Weight value (grams)"]) == ("149.00", "300")
    assert rows[-1]["Title"] == "'=1+1"
    redirects = {row["Redirect from"]: row["Redirect to"] for row in sheet(cli, "redirects")}
    assert len(redirects) == 101 + 2 and redirects["/produkt/mugg-1"] == "/products/mugg-1"
    assert redirects["/produkt-kategori/kok/koppar"] == "/collections/koppar"
    assert sheet(cli, "categories")[1]["Image"] == "k.jpg"
    checks = [item["check"] for item in done.items if item["kind"] == "finding"]
    assert checks == [row["Check"] for row in sheet(cli, "left-out")]
    assert checks == [
        *("details-left-out", "too-many-options", "product-type-unsupported", "formula-escaped"),
        *("redirect-refused", "product-unreadable", "former-slugs-unknown", "not-read"),
    ]
    totals = done.items[-1]
    assert totals["complete"] and totals["products"] == totals["products_in_store"] == 105
    assert (totals["products_written"], totals["variations"]) == (102, 121)
    assert "/robots.txt" not in paths(site) and min(gaps(site.seen)) >= 0.25
    assert {seen.agent for seen in site.seen} == {"TodasBot/1.0 (Flytt; +https://todas.se/robotar)"}
    assert not any(KEY in path for path in paths(site))
    assert_no_keys(cli, done)


def listed(cli):
    return {(row["Address"].split("/", 3)[3], row["Check"]) for row in sheet(cli, "left-out")}


def test_the_files_hold_what_a_visitor_saw_and_paid(cli, connect):
    colour = {"id": 7, "name": "Färg", "slug": "pa_цвет"}
    link = '<a href="{}">x</a>'.format
    store = WooCommerce(
        [
            product(1, price="400", description=link("/produkt/mugg-2/") + link("/avdelning/kok/")),
            product(2, price="400", tax_class="bok", description="Öppet. Kod KLUBBEN."),
            product(3, post_password="SESAM"),
            product(4),
            variable(5) | {"attributes": [colour | {"variation": True, "options": ["Mörk blå"]}]},
            product(6, stock_status="outofstock", description=link("/produkt/mugg-3/")),
        ],
        {5: [variation(50, {}, attributes=[colour | {"option": "navy"}])]},
    )
    store.category_base = "avdelning"
    store.settings["general"]["calc_taxes"] = "yes"
    store.settings["products"]["hide_out_of_stock_items"] = "yes"
    store.taxes = [
        {"id": 1, "country": "SE", "rate": "25.0000", "class": "standard"},
        {"id": 2, "country": "SE", "rate": "6.0000", "class": "bok"},
    ]
    store.terms = {7: [{"id": 1, "name": "Mörk blå", "slug": "navy"}]}
    store.to_visitors = {2: {"description": "Öppet."}, 4: None}
    store.typed = {
        2: {"description": "Öppet. [klubb]Kod KLUBBEN.[/klubb]"},
        6: {"description": "[embed]https://v.example/1[/embed]"},
    }
    store.fault = lambda route, page: route == "/wp/v2/product_cat" and Answer(status=401)
    site = connect(store)
    done = migrate(cli, site, options=["-L", "DEBUG"])

    rows = sheet(cli, "products")
    assert [row["Price"] for row in rows[:2]] == ["500.00", "424.00"]
    assert [row["Status"] for row in rows[1:5]] == ["active", "draft", "draft", "active"]
    assert rows[0]["Description"] == link("/products/mugg-2") + link("/collections/kok")
    assert (rows[0]["Tags"], rows[4]["Option1 value"]) == ("Koppar, Kök", "Mörk blå")
    assert "https://v.example/1" in rows[5]["Description"]
    assert [row["Redirect from"] for row in sheet(cli, "redirects")] == [
        *(f"/produkt/mugg-{n}" for n in (1, 2, 5, 6)),
        *("/avdelning/kok", "/avdelning/kok/koppar"),
    ]
    assert listed(cli) >= {
        ("produkt/mugg-2/", "text-differs"),
        ("produkt/mugg-3/", "password-protected"),
        ("produkt/mugg-4/", "hidden-from-visitors"),
        ("produkt/mugg-6/", "link-to-old-store"),
        ("", "tax-added"),
        ("", "tax-class"),
    }
    for hidden in ("SESAM", "KLUBBEN"):
        assert cli.files_holding(hidden) == [] and hidden not in done.err + done.out
    keyless = [seen for seen in site.seen if "/wp/v2/" in seen.path or "/store/" in seen.path]
    assert len(keyless) == 4 and not any(seen.headers["Authorization"] for seen in keyless)


def test_what_the_store_will_not_tell_is_never_assumed_in_silence(cli, connect):
    store = WooCommerce([product(1, price="400", price_html="500 kr"), product(2)])
    store.fault = lambda route, page: not route.startswith("products") and Answer(status=403)
    site = connect(store)
    migrate(cli, site)
    assert [row["Status"] for row in sheet(cli, "products")] == ["draft", "active"]
    assert {check for _, check in listed(cli)} >= {
        *("price-unknown", "tax-unknown", "category-base-assumed", "visitor-view-closed")
    }

    store.settings["general"]["calc_taxes"] = "yes"
    store.fault = lambda route, page: route == "taxes" and Answer(status=403)
    assert "tax rates" in migrate(cli, site, code=1).err
    migrate(cli, site, add_tax="no")
    assert sheet(cli, "products")[0]["Price"] == "400.00"


def test_a_page_that_is_too_much_is_read_in_parts(cli, connect):
    products = [product(n, meta_data=[{"value": "x" * 110_000}]) for n in range(1, 104)]
    products[30]["description"] = "x" * 11_000_000
    store = WooCommerce(products)

    def short_of_memory(seen):
        if "/categories?per_page=100" in seen.path:
            return Answer(json.dumps({"code": "internal_server_error"}), 500)
        return store(seen)

    done = migrate(cli, connect(short_of_memory))
    assert [row["SKU"] for row in sheet(cli, "products")] == [
        f"M{n}" for n in range(1, 104) if n != 31
    ]
    assert ("produkt/mugg-31/", "product-unreadable") in listed(cli)
    assert done.items[-1]["categories"] == 2


def test_it_goes_on_after_a_kill(cli, connect, database):
    store = WooCommerce([*map(product, range(1, 351))], pretty=False)
    store.fault = lambda route, page: page == 4 and Answer(delay=20)
    site = connect(store)
    running = cli.start_crawl(TASK, site.url, out=cli.folder / "out")
    wait_until(lambda: any("&page=4" in path for path in paths(site)))
    running.process.kill()
    running.wait(code=-9)
    assert not (cli.folder / "out/products.csv").exists()

    store.fault = lambda route, page: None
    site.seen.clear()
    done = migrate(cli, site)
    assert not any(
        "products&per_page=100&page=1&" in path and "include=" not in path for path in paths(site)
    )
    assert [row["SKU"] for row in sheet(cli, "products")] == [f"M{n}" for n in range(1, 351)]
    assert done.items[-1]["resumed"] and done.items[-1]["complete"]


def test_a_failure_is_no_success_and_the_next_run_mends_it(cli, connect):
    store = WooCommerce([variable(1, S=["a"]), product(2)], {1: [variation(9, {"S": "a"})]})
    store.fault = lambda route, page: "variations" in route and Answer(status=500)
    site = connect(store)
    done = migrate(cli, site, code=1)
    assert sheet(cli, "left-out")[0]["Check"] == "variations-unread"
    assert not done.items[-1]["complete"]
    store.fault = lambda route, page: None
    migrate(cli, site)
    assert [row["SKU"] for row in sheet(cli, "products")] == ["V9", "M2"]


def test_a_product_deleted_meanwhile_costs_no_other(cli, connect):
    store = WooCommerce([*map(product, range(1, 151))])

    def delete_one(route, page):
        if page == 2 and store.products[0]["id"] == 1:
            store.products = store.products[1:]

    store.fault = delete_one
    migrate(cli, connect(store))
    assert [row["SKU"] for row in sheet(cli, "products")] == [f"M{n}" for n in range(2, 151)]


def test_the_keys_follow_no_redirect_and_enter_the_query_only_on_request(cli, serve, connect):
    other = serve({}, tls=True)
    done = migrate(cli, connect(redirect(f"{other.url}/wp-json/")), code=1)
    assert other.seen == [] and other.url in done.item["reason"]

    site = connect(WooCommerce([product(1)], strips_header=True))
    assert "-a auth=query" in migrate(cli, site, code=1).err and len(site.seen) == 1
    assert_no_keys(cli, migrate(cli, site, auth="query", options=["-L", "DEBUG"]))
    assert len(sheet(cli, "products")) == 1


def test_wrong_calls_send_nothing(cli, serve, connect):
    plain, stranger, site = connect(WooCommerce([]), tls=False), serve({}, tls=True), connect("")
    assert "https only" in migrate(cli, plain, code=2).err
    assert "not a connected store" in migrate(cli, stranger, code=2).err
    del cli.env["WOOCOMMERCE_CONSUMER_SECRET"]
    assert "WOOCOMMERCE_CONSUMER_SECRET" in migrate(cli, site, code=2).err
    assert plain.seen == stranger.seen == site.seen == []
