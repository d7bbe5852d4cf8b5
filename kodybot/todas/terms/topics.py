"""Which right, fee or time a figure is, by the words on either side of it."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from kodybot.todas.terms.figures import DAYS, Figure
from kodybot.todas.terms.vocabulary import any_of, closes, has, opens, subjects_in, without_idle
from kodybot.utils.phrases import phrase

RETURN_PERIOD, SHIPPING_COST = phrase("return period"), phrase("shipping cost")
FREE_SHIPPING, DELIVERY_TIME = phrase("free-shipping limit"), phrase("delivery time")
EXCHANGE_PERIOD, RETURN_FEE = phrase("exchange period"), phrase("return fee")
DISPATCH_TIME = phrase("dispatch time")
FEE_BELOW, FEE_ABOVE = "a fee below it", "a fee above it"
"""Amounts that orders are told apart by. They only mean something among a text's others."""
WITHDRAWAL, BY_LAW, OPTION = "right of withdrawal", "by law", "an option"
NO_END = Decimal("Infinity")

_STATUTORY_DAYS, _SHORTEST_PERIOD = 14, 3
_RIGHTS = frozenset(("return", "withdrawal", "exchange"))


class Place(NamedTuple):
    """Where a figure stands."""

    before: str
    after: str
    subjects: tuple[str, ...]
    withdraws: bool
    """The text around it speaks of the right of withdrawal."""
    is_free: bool
    """Its sentence says that something is free."""

    @property
    def has_own_subject(self) -> bool:
        return bool(subjects_in(f"{self.before} {self.after}"))


class Term(NamedTuple):
    topic: str
    figure: Figure
    condition: str = ""


def terms_at(figure: Figure, place: Place) -> Iterator[Term]:
    if figure.unit != DAYS:
        return iter(()) if opens("more", place.after) else _amount(figure, place)
    if closes("beyond", place.before) or opens("more", place.after):
        return iter(())
    # In "30 days' returns and 2 years' guarantee", the second has a subject of its own.
    has_noun = place.after.lstrip()[:1].isalpha() and not opens("narrows", place.after)
    if (has_noun or has("payment", place.before)) and not place.has_own_subject:
        return iter(())
    return _time(figure, place) if _RIGHTS.isdisjoint(place.subjects) else _period(figure, place)


def _time(figure: Figure, place: Place) -> Iterator[Term]:
    text = f"{place.before} {place.after}"
    nearest = subjects_in(place.before)[-1:] or place.subjects[:1]
    if not nearest or has("refund", text) or has("time_to_act", text):
        return
    if closes("lasting", place.before) and not has("takes", text) and figure.low == figure.high:
        return
    # "2-day shipping" is the name of an option.
    option = OPTION if figure.low == figure.high and opens("option", place.after) else ""
    topic = DISPATCH_TIME if nearest == ("dispatch",) else DELIVERY_TIME
    yield Term(topic, _as_bound(figure, place), option)


def _period(figure: Figure, place: Place) -> Iterator[Term]:
    subjects, text = place.subjects, without_idle(f"{place.before} {place.after}")
    if figure.low != figure.high or figure.high < _SHORTEST_PERIOD or _is_a_wait(place, text):
        return
    if closes("at_least", place.before):
        figure = figure._replace(high=NO_END)
    is_own = has("own_right", text)
    is_statutory = place.withdraws and figure.low == _STATUTORY_DAYS and not is_own
    if is_statutory or ("withdrawal" in subjects and (is_own or "return" not in subjects)):
        yield Term(RETURN_PERIOD, figure, WITHDRAWAL)
    if "return" in subjects and not (is_statutory or has("for_exchange", text)):
        yield Term(RETURN_PERIOD, figure)
    if "exchange" in subjects:
        yield Term(EXCHANGE_PERIOD, figure)


def _is_a_wait(place: Place, text: str) -> bool:
    """The time that a parcel, a refund or the store takes is not the time that a customer has."""
    return (
        has("takes", text)
        or has("refund", any_of("subjects").sub(" ", text))
        or (has("a_return_made", text) and not has("duty", text))
        or (has("we", text) and not (has("grants", text) or has("a_right", text)))
        or (has("a_label", text) and not has("a_right", text))
        or closes("after", place.before)
        or not _RIGHTS.issuperset(subjects_in(place.before)[-1:])
    )


def _amount(figure: Figure, place: Place) -> Iterator[Term]:
    before, after, subjects, *_ = place
    on_shipping = not _RIGHTS.issuperset(subjects)
    is_free_here = has("free", without_idle(f"{before} {after}"))
    is_limit = (
        closes("above", before)
        or opens("or_more", after)
        or after.startswith("+")
        or (is_free_here and closes("from", before) and "+" not in after)
        or (place.is_free and closes("purchase_of", before))
    )
    if _is_a_price(place):
        return
    if closes("below", before):
        yield from [Term(FEE_BELOW, figure)] * (on_shipping and "return" not in subjects)
    elif is_limit:
        yield from [Term(FREE_SHIPPING if place.is_free else FEE_ABOVE, figure)] * on_shipping
    elif closes("orders_of", before) and figure.low != figure.high:
        yield Term(FEE_ABOVE, figure)
    elif subjects and not (is_free_here or "exchange" in subjects or has("smallest", before)):
        topic = SHIPPING_COST if _RIGHTS.isdisjoint(subjects) else RETURN_FEE
        yield Term(topic, _as_bound(figure, place), OPTION * has("upgrade", before))


def _is_a_price(place: Place) -> bool:
    """As in "All mugs 199 kr, quick delivery" and "From 299 kr with free shipping"."""
    if not place.has_own_subject:
        return has("goods", place.before)
    has_more = opens("comes_with", place.after) and not opens("or_more", place.after)
    return has_more and not subjects_in(place.before) and without_idle(place.after) == place.after


def _as_bound(figure: Figure, place: Place) -> Figure:
    if figure.low == figure.high and closes("up_to", place.before):
        return figure._replace(low=Decimal())
    if figure.low == figure.high and closes("from", place.before):
        return figure._replace(high=NO_END)
    return figure
