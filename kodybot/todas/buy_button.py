"""Whether a product page offers a way to put that product in the cart.

Every Shopify theme must end at /cart/add with a variant's id, so those are what is looked for.
"""

import re
from enum import Enum
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.todas.shopify import Product
from kodybot.todas.view import View
from kodybot.utils.phrases import phrase

_TO_THE_CART = re.compile(r"/cart(?:/add(?:\.js(?:on)?)?)?/?(?:[?#]|$)").search
_SUBMITS = (
    'button:not([type="reset"]), input[type="submit"], input[type="image"], [role="button"],'
    ' [data-shopify="payment-button"]'
)
_CONTROLS = 'button, input[type="submit"], input[type="button"], [role="button"], a, [onclick]'
_STEPS = re.compile(r"\W*|(?:in|de)crease\b.*|(?:öka|minska)\b.*", re.IGNORECASE).fullmatch
# These only ever speak for a button, in a theme that buys by script.
_SAYS_BUY = re.compile(
    r"add.?to.?(?:cart|bag|basket)|\bbuy\b|\batc\b|pre-?order|cart/add|\bk[öø]p\b|\bk[jø]+[bp]\b"
    r"|korg|kurv|kundvagn|warenkorb|panier|ostoskori|best[äi]ll|förbok",
    re.IGNORECASE,
).search
_SAYS_SOLD_OUT = re.compile(
    r"sold out|out of stock|slutsåld|utsåld|slut i lager|tillfälligt slut|udsolgt|utsolgt",
    re.IGNORECASE,
).search
_MOST_CONTROLS = 300


class State(Enum):
    """From the best to the worst. Each value says what is wrong."""

    READY = ""
    NO_FIELD = phrase("its form has no field for the variant")
    SOLD_OUT = phrase("its button says that it is sold out")
    DISABLED = phrase("its button is disabled")
    HIDDEN = phrase("its button is hidden")
    NO_BUTTON = phrase("its form has no button")
    WRONG_ITEM = phrase("its form does not name one of its variants")
    WRONG_ADDRESS = phrase("its form does not lead to the cart")
    MISSING = phrase("its page has nothing that adds it to the cart")


_ORDER = list(State).index


class BuyButton(NamedTuple):
    state: State
    variant: str = ""
    """The one that the form has chosen."""


def buy_button(view: View, product: Product) -> BuyButton:
    """The best that the page offers. Other products' forms, as in a row of cards, do not count."""
    ids = {variant.id for variant in product.variants}
    found = filter(None, (_in_form(view, form, product, ids) for form in view.body.css("form")))
    best = min(found, key=lambda each: _ORDER(each.state), default=BuyButton(State.MISSING))
    if _ORDER(best.state) > _ORDER(State.DISABLED) and _without_form(view, product, ids):
        return BuyButton(State.READY)
    return best


def _in_form(view: View, form: LexborNode, product: Product, ids: set[str]) -> BuyButton | None:
    action, chosen, offered = form.attrs.sget("action"), *_variants_in(view, form)
    is_own, adds = not ids.isdisjoint(offered), bool(_TO_THE_CART(action)) and "/add" in action
    if not is_own and not (adds and view.shows(form)):
        return None
    if not is_own and any(ids) and (any(offered) or (offered and not view.has_scripts)):
        return BuyButton(State.WRONG_ITEM)
    if not _TO_THE_CART(action) and (action or not view.has_scripts):
        return BuyButton(State.WRONG_ADDRESS)
    controls = (*form.css(_SUBMITS), *_tied_to(view, form, ":is(button, input[type=submit])"))
    buttons = [node for node in controls if _buys(node)]
    buttons = [node for node in buttons if _submits(node)] or buttons
    if not (shown := [node for node in buttons if view.shows(node)]):
        return BuyButton(State.HIDDEN if buttons else State.NO_BUTTON)
    if not all(map(_is_disabled, shown)):
        return BuyButton(State.READY if offered or view.has_scripts else State.NO_FIELD)
    if _SAYS_SOLD_OUT(_label(shown[0])):
        return BuyButton(State.SOLD_OUT, chosen)
    # It may wait for a size to be chosen, or for another one than the first, which is sold out.
    is_for_sale = any(each.id == chosen and each.available for each in product.variants)
    waits = len(product.variants) > 1 and not is_for_sale
    return BuyButton(State.READY if waits else State.DISABLED)


def _variants_in(view: View, form: LexborNode) -> tuple[str, list[str]]:
    """The variant that is chosen as the page loads, and all that can be."""
    named = ':is([name="id"], [name="id[]"], [name$="[id]"])'
    chosen, offered = "", list[str]()
    for field in (*form.css(named), *_tied_to(view, form, named)):
        options = field.css("option") if field.tag == "select" else [field]
        offered += (option.attrs.sget("value").strip() for option in options)
        if field.tag == "select":
            options = field.css("option[selected]") or options
        elif field.attrs.get("type") == "radio" and "checked" not in field.attrs:
            continue
        chosen = chosen or (options[0].attrs.sget("value").strip() if options else "")
    return chosen, offered


def _tied_to(view: View, form: LexborNode, selector: str) -> list[LexborNode]:
    name = form.attrs.get("id")
    if not (name and name in view.named_forms):
        return []
    return [node for node in view.body.css(f"{selector}[form]") if node.attrs.get("form") == name]


def _buys(node: LexborNode) -> bool:
    """A form also has buttons for the quantity."""
    return node.attrs.get("name") not in ("plus", "minus") and (
        _submits(node) or not _STEPS(_label(node))
    )


def _submits(node: LexborNode) -> bool:
    return node.attrs.get("type") != "button" and node.attrs.get("role") != "button"


def _without_form(view: View, product: Product, ids: set[str]) -> bool:
    """A link to the cart, or a control for a script that names the product or says what it does."""
    names = "|".join(map(re.escape, filter(None, (*ids, product.id)))) or "(?!)"
    is_named = re.compile(rf"(?<![\w.-])(?:{names})(?![\w.-])").search
    for node in view.root.css(f":is({_CONTROLS}):not(form[action] *)")[:_MOST_CONTROLS]:
        href = node.attrs.sget("href")
        if _is_disabled(node) or not view.shows(node):
            continue
        if "/cart/" in href and is_named(href):
            return True
        if href[:1] in ("", "#") and _acts_by_script(view, node):
            said = " ".join(filter(None, node.attributes.values()))
            said += f" {_widget(node)}"
            data = (v for name, v in node.attributes.items() if v and re.match("data-|on", name))
            if _SAYS_BUY(f"{said} {_label(node)}") or is_named(" ".join(data)):
                return True
    return False


def _acts_by_script(view: View, node: LexborNode) -> bool:
    """A submit button that has lost its form does nothing, whatever it says."""
    has_data = any(name.startswith("data-") for name in node.attributes)
    is_orphan = node.attrs.get("type") == "submit" and not has_data
    return "onclick" in node.attrs or (
        not is_orphan and bool(has_data or view.has_scripts or _widget(node))
    )


def _widget(node: LexborNode) -> str:
    """The name of a custom element right around the control, which then is what acts."""
    return tag if "-" in (tag := (node.parent and node.parent.tag) or "") else ""


def _is_disabled(node: LexborNode) -> bool:
    return "disabled" in node.attrs or node.attrs.get("aria-disabled") == "true"


def _label(node: LexborNode) -> str:
    return f"{node.text()[:200]} {node.attrs.sget('value')}".strip()
