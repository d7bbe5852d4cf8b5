import csv

from hypothesis import given
from hypothesis import strategies as st

from spiders.todas.migration import sheets
from spiders.todas.migration.export import Export
from spiders.todas.migration.records import Product, Variation, Variations
from spiders.todas.migration.shopify import convert
from tests.support.woocommerce import product, variable, variation


def converted(record, variations=(), unit="kg"):
    records = [*map(Variation.model_validate, variations)]
    result = convert(Product.model_validate(record), records, "h", unit)
    return result.rows, [loss.check for loss in result.losses]


def test_a_sale_stock_and_weight_carry_over():
    record = product(1, name="Kopp &amp; fat", price="99.5", sale_price="99.5", weight="1,5")
    record |= dict(manage_stock=True, stock_quantity=-2, backorders="notify", status="private")
    [row], losses = converted(record, unit="lbs")
    assert (row["Title"], row["Status"], losses) == ("Kopp & fat", "draft", [])
    assert (row["Price"], row["Compare-at price"]) == ("99.50", "149.00")
    assert (row["Inventory quantity"], row["Continue selling when out of stock"]) == (
        "-2",
        "continue",
    )
    assert (row["Weight value (grams)"], row["Weight unit for display"]) == ("680", "lb")
    assert (row["Option1 name"], row["Option1 value"]) == ("Title", "Default Title")


def test_sold_out_stays_sold_out_and_nothing_becomes_free():
    [row], losses = converted(product(1, stock_status="outofstock", price="", regular_price=""))
    assert (row["Inventory tracker"], row["Inventory quantity"]) == ("shopify", "0")
    assert (row["Status"], losses) == ("draft", ["price-missing"])


def test_any_value_becomes_each_value_and_the_rest_is_listed():
    variations = [
        variation(1, {"Färg": "Röd"}, image={"src": "r.jpg"}),
        variation(2, {"Färg": "Röd", "Storlek": "M"}, price="120"),
        variation(3, {"Färg": "Röd", "Storlek": "M"}),
        variation(4, {"Färg": "Blå", "Storlek": "S"}, status="private"),
    ]
    record = variable(9, Färg=["Röd", "Blå"], Storlek=["S", "M"]) | {"manage_stock": True}
    rows, losses = converted(record, variations)
    assert [(row["Option2 value"], row["Price"]) for row in rows] == [
        ("S", "99.00"),
        ("M", "120.00"),
    ]
    assert rows[0]["Variant image URL"] == rows[1]["Product image URL"] == "r.jpg"
    assert "Title" not in rows[1] and losses == ["variation-left-out", "stock-shared"]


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


def test_full_files_are_split_and_no_two_products_share_a_handle(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_BYTES", 1500)
    (tmp_path / "redirects-2.csv").write_text("from an earlier run")
    export = Export("https://s.example/", tmp_path, "kg")
    for number in range(1, 11):
        record = Product.model_validate(product(number, slug="bl%c3%a5-mugg"))
        list(export.product(f"https://s.example/p/{number}/", record, Variations()))
    parts = [path for path in export.publish() if path.name.startswith("products")]
    rows = [row for path in parts for row in csv.DictReader(path.read_text("utf-8").splitlines())]
    assert len(parts) > 1 and all(path.stat().st_size <= 1500 for path in parts)
    assert [row["URL handle"] for row in rows] == [
        "bla-mugg",
        *(f"bla-mugg-{n}" for n in range(2, 11)),
    ]
    assert not (tmp_path / "redirects-2.csv").exists()
