"""Checks of what a customer needs of a page: to see it, find products, a price and a button."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from kodybot.items.findings import Severity
from kodybot.parsing.shop_page import Role
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.checks.pages import PAGES
from kodybot.utils.phrases import phrase

Need = Literal["address", "content", "menu", "products", "price", "button"]
NEED_NAMES: dict[Need, str] = {
    "address": phrase("address"),
    "content": phrase("content"),
    "menu": phrase("menu"),
    "products": phrase("products"),
    "price": phrase("price"),
    "button": phrase("button"),
}


@dataclass
class Sight:
    """What a customer meets on one page. A need that it does not name has not been judged."""

    url: str
    role: Role
    lacks: dict[Need, str] = field(default_factory=dict)
    """With the evidence."""
    meets: set[Need] = field(default_factory=set)
    spared: set[Need] = field(default_factory=set)
    """What it need not have now, as a product that is sold out needs no button."""
    excuses: dict[Need, Severity | None] = field(default_factory=dict)
    """For a lack that may be meant, how little it matters. None is not at all."""

    def note(self, need: Need, lack: str) -> bool:
        """Says whether the need is met."""
        if lack:
            self.lacks[need] = lack
        else:
            self.meets.add(need)
        return not lack

    def problems(self, need: Need, message: str) -> Iterator[Problem]:
        if need not in (*self.lacks, *self.meets, *self.spared):
            raise CannotTell
        if need in self.lacks and (severity := self.excuses.get(need, "error")):
            # So that it is a new finding if it becomes an error.
            about = "perhaps meant" if need in self.excuses else ""
            yield Problem(message, self.lacks[need], about, severity)


@check("error", "Remove the redirect, or the app or lock that makes it.")
def page_redirects(sight: Sight) -> Iterator[Problem]:
    """The home page, a listed product or a collection in the menu sends customers elsewhere."""
    return sight.problems("address", f"Customers are sent away from the {PAGES[sight.role]}.")


@check("error", "Open the page's template in the theme editor, and restore its main section.")
def page_empty(sight: Sight) -> Iterator[Problem]:
    """A page answers 200 without its content: blank, "not found", or not the listed product."""
    return sight.problems("content", f"The {PAGES[sight.role]} does not show its content.")


@check("error", "Restore the menu under Content > Menus, or the theme's header.")
def menu_missing(sight: Sight) -> Iterator[Problem]:
    """The home page no longer leads to the store's collections."""
    return sight.problems("menu", "The home page does not lead to the products.")


@check("error", "Check the collection's conditions and template, or take it out of the menu.")
def collection_empty(sight: Sight) -> Iterator[Problem]:
    """A collection in the menu has lost its products, or its page does not show them."""
    return sight.problems("products", "A collection shows no products.")


@check("error", "Restore the price block in the product's template.")
def price_missing(sight: Sight) -> Iterator[Problem]:
    """The page of a product in stock shows no price."""
    return sight.problems("price", "Customers cannot see the product's price.")


@check("error", "Restore the buy buttons in the product's template.")
def buy_button_missing(sight: Sight) -> Iterator[Problem]:
    """The page of a product in stock has no working way to put it in the cart."""
    return sight.problems("button", "A product in stock cannot be bought from its page.")


NEEDS = (
    *(page_redirects, page_empty, menu_missing),
    *(collection_empty, price_missing, buy_button_missing),
)
