"""The market that a store shows us, which need not be its own, and the currency of its list."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from kodybot.todas.shopify import Product, Variant

UNKNOWN = "XXX"
"""ISO 4217's code for no currency. No figure is compared with a list in it."""


@dataclass
class Market:
    country: str = ""
    own: str = ""
    """The store's currency, from /meta.json."""
    shown: str = ""
    """That of the home page."""
    proven: str = ""
    """That of a source whose figures are the list's."""
    presumed: str = ""
    """What was proven on the last visit that saw the same market."""

    @property
    def is_abroad(self) -> bool:
        return bool(self.own and self.shown and self.own != self.shown)

    @property
    def listed(self) -> str:
        """The currency of the product list, which does not name it, and may follow the visitor."""
        guess = UNKNOWN if self.shown and self.shown != self.own else self.own
        return self.proven or self.presumed or guess

    def pinned(self, url: str) -> str:
        """The address for the store's own market, which is where its customers are."""
        if not self.is_abroad:
            return url
        wanted = {"country": self.country, "currency": self.own}
        query = urlencode({name: value for name, value in wanted.items() if value})
        return f"{url}{'&' if '?' in url else '?'}{query}"

    def learn(self, stated: Iterable[tuple[str, list[Variant], Product]]) -> None:
        """From what each source says of listed products: mostly the same figures, same currency."""
        if self.own and self.own == self.shown:
            self.proven = self.own
        if self.proven or not (self.own or self.shown):
            return
        votes = defaultdict[tuple[str, str], list[bool]](list)
        for source, variants, listed in stated:
            for currency in {each.currency for each in variants if each.currency and each.price}:
                same = (each for each in variants if each.currency == currency)
                votes[source, currency].append(any(each.is_among(listed.prices) for each in same))
        fitting = [key[1] for key, agree in votes.items() if sum(agree) * 2 >= len(agree)]
        self.proven = next((c for c in (self.own, self.shown, *fitting) if c in fitting), "")
