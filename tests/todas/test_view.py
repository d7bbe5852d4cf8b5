from decimal import Decimal

import pytest

from kodybot.parsing.document import Document
from kodybot.todas.buy_button import State, buy_button
from kodybot.todas.frame import frame_of
from kodybot.todas.shopify import Product, Variant
from kodybot.todas.view import View

MUG = Product("mugg", "Mugg", [Variant("11", price=Decimal(149), available=True)], "1")
SHIRT = MUG._replace(variants=[Variant("11", available=False), Variant("12", available=True)])
ID, SCRIPT = '<input type="hidden" name="id" value="11">', '<script src="/t.js"></script>'


def view(body, frame=None):
    return View(Document(f"<body>{body}</body>", "https://shop.example/"), frame)


def form(inside, action="/cart/add"):
    return f'<form id="f" action="{action}">{inside}</form>'


@pytest.mark.parametrize(
    ("body", "state"),
    [
        (form(f"{ID}<button>Osta</button>", "/fi/cart/add"), State.READY),
        (
            f'{form("")}<select name="id" form="f"><option value="11"></select><button form="f">',
            State.READY,
        ),
        (form(f'{ID}<div data-shopify="payment-button"></div>'), State.READY),
        (form('<input name="items[0][id]" value="11"><input type="image">'), State.READY),
        ('<a href="/cart/11:1">Osta</a>', State.READY),
        ('<button onclick="put(11)">Osta</button>', State.READY),
        (f"<button>Lägg i varukorgen</button>{SCRIPT}", State.READY),
        (f'<div style="backface-visibility: hidden">{form(ID + "<button>")}</div>', State.READY),
        (
            "<style>@media print { form { display: none } }</style>" + form(ID + "<button>"),
            State.READY,
        ),
        ('<add-to-cart variant="11"><button>Osta</button></add-to-cart>', State.READY),
        (form("<button>Köp</button>"), State.NO_FIELD),
        (form(f"{ID}<button disabled>Slutsåld</button>"), State.SOLD_OUT),
        (form(f"{ID}<button disabled>Osta</button>"), State.DISABLED),
        (f"<div hidden>{form(ID + '<button>')}</div>", State.HIDDEN),
        ("<style>#f button { display: none }</style>" + form(ID + "<button>"), State.HIDDEN),
        ("<style>#1, .a, #f { display: none }</style>" + form(ID + "<button>"), State.HIDDEN),
        (form(f"{ID}<div><footer><button>Köp</button></footer></div>"), State.READY),
        (f"<article><div><footer>{form(ID + '<button>')}</footer></div></article>", State.READY),
        (form(f'{ID}<button type="button">+</button>'), State.NO_BUTTON),
        (form('<input name="id" value=""><button>Köp</button>'), State.WRONG_ITEM),
        (form(f"{ID}<button>Köp</button>", "/search"), State.WRONG_ADDRESS),
        (f'<button type="submit" name="add">Köp</button>{SCRIPT}', State.MISSING),
        (f"<template>{form(ID + '<button>')}</template><button>Dela</button>", State.MISSING),
        (form("<button>Köp nyhetsbrevet</button>", "/contact") + SCRIPT, State.MISSING),
    ],
)
def test_the_ways_that_themes_offer_to_buy(body, state):
    assert buy_button(view(f"<main><h1>Mugg</h1>{body}</main>"), MUG).state is state


@pytest.mark.parametrize(("chosen", "state"), [("11", State.READY), ("12", State.DISABLED)])
def test_a_button_may_wait_for_a_variant_that_is_in_stock(chosen, state):
    options = "".join(f'<option value="{n}"{" selected" * (n == chosen)}>' for n in ("11", "12"))
    page = view(form(f'<select name="id">{options}</select><button disabled>Köp</button>'))
    assert buy_button(page, SHIRT).state is state


def test_without_landmarks_the_theme_is_what_another_page_has_too():
    def page(content, current=""):
        menu = f'<div><a href="/products/mugg" class="{current}">Mugg</a></div>'
        return f"<div>Fri frakt{menu}<div>{content}</div><div><p>149 kr</p></div></div>"

    frame = frame_of(view(page("<h2>Villkor</h2><p>Svensk lag gäller.</p>")).body)
    assert view(page("", "on"), frame).is_blank
    assert view(page("<h2>Mugg</h2><p>149 kr</p>", "on"), frame).lines == ["Mugg", "149 kr"]
