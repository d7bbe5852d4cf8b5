import csv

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
        *("too-many-options", "product-type-unsupported", "formula-escaped", "redirect-refused"),
        *("product-unreadable", "category-base-assumed"),
    ]
    totals = done.items[-1]
    assert totals["complete"] and totals["products"] == totals["products_in_store"] == 105
    assert (totals["products_written"], totals["variations"]) == (102, 121)
    assert "/robots.txt" not in paths(site) and min(gaps(site.seen)) >= 0.25
    assert {seen.agent for seen in site.seen} == {"TodasBot/1.0 (Flytt; +https://todas.se/robotar)"}
    assert not any(KEY in path for path in paths(site))
    assert_no_keys(cli, done)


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
    assert not any("products&per_page=100&page=1&" in path for path in paths(site))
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
