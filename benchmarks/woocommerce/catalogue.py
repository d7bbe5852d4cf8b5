"""Awkward products: some made one by one, the rest drawn from the same traits."""

import random
from itertools import product as combinations
from typing import Any

from tests.support.woocommerce import KEY, SECRET

Product = dict[str, Any]

HIDDEN = "HEMLIGT"
"""In all that a visitor cannot see."""

_ATTRIBUTES = {
    "Färg": {"slug": "цвет", "terms": {"Mörk blå": "mork-bla", "Röd": "rod", "Svart & vit": "sv"}},
    "Storlek": {
        "slug": "storlek",
        "terms": {"S": "s", "M": "m", "L": "l", "0": "noll"},
    },
    "Längd": {"slug": "長さ", "terms": {"1,5 m": "2", "2": "3", "3": "tre"}},
}
_OPTIONS = {name: list(each["terms"]) for name, each in _ATTRIBUTES.items()} | {
    "Rörets mått": ['1/2"', "3/4 tum", "Ø 22"],
    "Размер №": ["Малый", "5+"],
    "Material": ["100% ull", "Lin, grovt"],
}
_CATEGORIES = [
    *("Dam", "Dam > Skor", "Dam > Skor > Rea", "Herr > Skor", "Herr > Skor > Rea", "Rea"),
    *("Kök & bad", "Kök & bad > Koppar, fat", "Kok bad", "Böcker", "Чай", "All", "Barn > 0-2 år"),
]
_TEXTS = [
    "Drejad för hand [sic], ca 3 dl [± 10 %].\n\nTål maskindisk.",
    '[vc_row][vc_column width="1/2"][vc_column_text]Mjukt läder.[/vc_column_text][/vc_column][/vc_row]',
    '[et_pb_section fb_built="1"][et_pb_toggle title="Skötsel"]Handtvätt.[/et_pb_toggle][/et_pb_section]',
    "<!-- wp:paragraph -->\n<p>Vävd i Borås.</p>\n<!-- /wp:paragraph -->",
    'Passar till <a href="{store}/produkt/pumps/#matt">våra pumps</a> och <a href="/avdelning/dam/skor/">skor</a>.',
    '<img src="{store}/wp-content/uploads/2026/01/tabell.png" alt="Tabell"> Se <a href="{store}/kopvillkor/">villkoren</a>.',
    '[caption id="attachment_1" width="300"]<img src="/wp-content/uploads/a.jpg"> I ek[/caption]',
    "Se filmen: [embed]https://video.example/1[/embed]",
    f"Öppen text. [kundklubb]Rabattkod {HIDDEN}.[/kundklubb] <!-- {HIDDEN} -->",
    f'Mönster: [kundklubb]<img src="https://cdn.example/{HIDDEN}.png">[/kundklubb]',
    'Gore-Tex(tm) :) för < 5 grader och > 20 mm. <iframe src="https://video.example/2"></iframe>',
    "<style>td { color: red }</style><table><tr><td>[size S=36 M=38]</td><td>2x3 m</td></tr></table>",
    'Se även [products limit="1" orderby="id"]',
    "",
]
_PAST, _FUTURE = 1_600_000_000, 4_000_000_000


def _simple(name: str, price: str = "400", more: Product | None = None, **props: Any) -> Product:
    props = {"name": name, "regular_price": price} | props
    return {"type": "simple", "categories": ["Dam"], "props": props} | (more or {})


def _variable(name: str, options: Any, variations: list[Product], **props: Any) -> Product:
    more = {"type": "variable", "options": options, "variations": variations}
    return _simple(name, "", more, **props)


def _variation(values: dict[str, str], price: str = "200", **props: Any) -> Product:
    return {"values": values, "props": {"regular_price": price} | props}


def _one_by_one() -> list[Product]:
    sizes = {"Storlek": ["S", "M", "L"]}
    small, medium, large = ({"Storlek": size} for size in "SML")
    return [
        _simple("Pumps", status="draft"),
        _simple("Pumps", more={"categories": ["Dam > Skor"]}, slug="pumps"),
        _simple("Loafers", more={"categories": ["Herr > Skor"], "tags": ["dam", "Böcker"]}),
        _simple("Gammalt namn", more={"renamed": "nytt-namn"}),
        _simple("Bakom lösenord", post_password=HIDDEN),
        _simple("Kommer snart", status="future", date_created=_FUTURE),
        _simple("Bara för handeln", more={"meta": {"trade_only": "1"}}),
        _simple("Begär offert", more={"meta": {"ask_for_a_quote": "1"}}),
        _simple("Med inköpspris", more={"notes": {"Inköp": [HIDDEN]}}, purchase_note=HIDDEN),
        _simple("Utan pris", ""),
        _simple("Gratis", "0"),
        _simple("Rea till noll", sale_price="0"),
        _simple("Rea som borde slutat", sale_price="300", more={"meta": {"_sale_price_dates_to": _PAST}}),
        _simple("Rea som borde börjat", more={"meta": {"_sale_price": "300", "_sale_price_dates_from": _PAST}}),
        _simple("Importerad utan pris", more={"meta": {"_price": ""}}),
        _simple("Borttagen momsklass", more={"meta": {"_tax_class": "finns-inte"}}),
        _simple("Kopp &amp; fat <sup>®</sup> <2 dl"),
        _simple("=Чайник 茶壶", more={"categories": []}),
        _simple("Blå_mugg", slug="bla_mugg"),
        _simple("Blå mugg"),
        _simple("Paket", "", {"type": "grouped"}),
        _simple("Hos en annan", more={"type": "external"}, product_url="https://other.example/"),
        _variable("Tröja", sizes, [_variation(small), _variation(medium)], sku="TR1"),
        _variable("Alla först", sizes, [_variation({"Storlek": ""}), _variation(medium, "250")]),
        _variable("Alla sist", sizes, [_variation({"Storlek": ""}, menu_order=2), _variation(medium, "250", menu_order=1)]),
        _variable("Två lika", sizes, [_variation(small, menu_order=2), _variation(small, "250", menu_order=1)]),
        _variable("En utan pris", sizes, [_variation(small, ""), _variation(medium)]),
        _variable("Utgången storlek", {"Storlek": ["S"]}, [_variation(small), _variation(large)]),
        _variable("Inga varianter", sizes, []),
        _variable("Fyra val", dict.fromkeys("ABCD", ("1",)), [_variation(dict.fromkeys("ABCD", "1"))]),
        _variable("Många", {"Nr": [str(n) for n in range(105)]}, [_variation({"Nr": str(n)}, f"{n}.90") for n in range(105)]),
    ]  # fmt: skip


def _offer(draw: random.Random) -> dict[str, Any]:
    cents = draw.choice([draw.randrange(100, 300_000), 80 * draw.randrange(1, 999)])
    price = draw.choice([f"{cents / 100:.2f}", str(cents // 100), f"{cents / 106:.4f}"])
    sale = {"sale_price": f"{float(price) * 0.7:.2f}"}
    return (
        {"regular_price": price}
        | draw.choice([{}, {}, {}, sale, sale | {"date_on_sale_from": _FUTURE}, sale | {"date_on_sale_to": _FUTURE}])
        | draw.choice([{}, {}, {"tax_class": "reduced-rate"}, {"tax_class": "zero-rate"}, {"tax_class": ""}])
        | draw.choice([{}] * 4 + [{"stock_status": "outofstock"}, {"stock_status": "onbackorder"}, {"manage_stock": True, "stock_quantity": draw.choice([-1, 0, 1, 7]), "backorders": draw.choice(["no", "notify"])}])
    )  # fmt: skip


def _drawn(draw: random.Random, number: int) -> Product:
    props = _offer(draw) | {
        "name": f"{draw.choice(['Mössa', 'Skål, djup', 'Stövel'])} {number}",
        "sku": draw.choice(["", f"00{number}"]),
        "status": draw.choice(["publish"] * 15 + ["draft", "private", "pending"]),
        "catalog_visibility": draw.choice(["visible"] * 12 + ["hidden", "search", "catalog"]),
        "tax_status": draw.choice(["taxable"] * 8 + ["none", "shipping"]),
        "description": draw.choice(_TEXTS),
        "short_description": draw.choice(["", "", *_TEXTS[:3]]),
    }
    product = {
        "type": "simple",
        "props": props,
        "categories": draw.sample(_CATEGORIES, draw.randint(1, 2)),
        "tags": draw.sample(["Nyhet", "rea", "Skor", "Herr > Skor"], draw.randint(0, 2)),
        "brands": draw.choice([[], ["Åsa & Co"]]),
        "facts": draw.choice([{}, {"Ursprung": ["Sverige"]}]),
        "images": [f"bild-{number}-{n}.jpg" for n in range(draw.randint(0, 2))],
        # A page of a hundred products is over 10 MB with these.
        "meta": {"builder_data": "x" * 130_000},
    }
    if number % 4 == 0:
        names = draw.sample(list(_OPTIONS), draw.randint(1, 2))
        options = {name: draw.sample(_OPTIONS[name], 2) for name in names}
        variations = [
            _variation(
                {n: v if draw.random() < 0.9 else "" for n, v in zip(names, values, strict=True)},
                **_offer(draw),
                sku=draw.choice(["", f"V{number}-{index}"]),
                status=draw.choice(["publish"] * 9 + ["private"]),
                menu_order=draw.randrange(3),
            )
            for index, values in enumerate(combinations(*options.values()))
        ]
        product |= {"type": "variable", "options": options, "variations": variations}
    return product


def catalogue(store: str, seed: int, size: int) -> dict[str, Any]:
    draw, products = random.Random(seed), _one_by_one()
    products += [_drawn(draw, number) for number in range(len(products), size)]
    for props in (product["props"] for product in products):
        props["description"] = props.get("description", "").replace("{store}", store)
    return {"key": KEY, "secret": SECRET, "attributes": _ATTRIBUTES, "products": products}
