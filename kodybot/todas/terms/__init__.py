"""What a Swedish, Danish or English text says on returns and shipping, figure by figure."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from kodybot.parsing.money import plain
from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.todas.terms.figures import DAYS, Figure
from kodybot.todas.terms.passages import Reader, Stated
from kodybot.todas.terms.topics import (
    BY_LAW,
    DELIVERY_TIME,
    DISPATCH_TIME,
    EXCHANGE_PERIOD,
    FEE_ABOVE,
    FEE_BELOW,
    FREE_SHIPPING,
    NO_END,
    RETURN_FEE,
    RETURN_PERIOD,
    SHIPPING_COST,
    WITHDRAWAL,
)
from kodybot.utils.phrases import phrase

MAIN_TOPICS = (RETURN_PERIOD, SHIPPING_COST, FREE_SHIPPING, DELIVERY_TIME)
TOPICS = (*MAIN_TOPICS, EXCHANGE_PERIOD, RETURN_FEE, DISPATCH_TIME)
LONGEST_SENTENCE = 260
MOST_PER_TEXT = 60

_HOME_COUNTRY = {
    "sv": "Sweden",
    "da": "Denmark",
    "SEK": "Sweden",
    "DKK": "Denmark",
    "GBP": "UK",
    "USD": "USA",
}
_KRONOR = {"sv": "SEK", "da": "DKK"}


class Claim(NamedTuple):
    topic: str
    low: Decimal
    high: Decimal
    unit: str
    """`days`, a currency's code, or nothing for kronor and the like."""
    conditions: frozenset[str]
    other_words: frozenset[str]
    """The words beside it that are not known to be plain, and so may set a condition."""
    sentence: str
    url: str
    role: Role = "page"
    language: str = ""
    leeway: int = 0
    """How far off another figure may be and still say the same, as 31 days is a month."""

    @property
    def figure(self) -> tuple[object, ...]:
        """What it says, wherever and however that is worded."""
        return self.topic, self.low, self.high, self.unit, self.conditions, self.other_words

    @property
    def value(self) -> str:
        is_bound = self.high == NO_END or not self.low
        ends = [end for end in (self.low, self.high) if not is_bound or 0 < end < NO_END]
        span = "–".join(dict.fromkeys(map(plain, ends)))
        value = phrase(f"{span} days") if self.unit == DAYS else f"{span} {self.unit or 'kr'}"
        if not self.high:
            return "0"
        if is_bound:
            return phrase(f"from {value}") if self.low else phrase(f"up to {value}")
        return value

    @property
    def is_statutory(self) -> bool:
        is_lawful = self.conditions and self.conditions <= {WITHDRAWAL, BY_LAW}
        return self.topic == RETURN_PERIOD and bool(is_lawful)

    def is_comparable(self, other: "Claim") -> bool:
        """About the same right or fee, under the same named conditions, in the same market."""
        units = {each.unit or _KRONOR.get(each.language, "") for each in (self, other) if each.high}
        same_unit = len(units) < 2 or (len(units - {""}) == 1 and units < {"", "SEK", "DKK", "NOK"})
        same_market = {self.language, other.language} != _KRONOR.keys()
        is_alike = (self.topic, self.conditions) == (other.topic, other.conditions)
        return is_alike and same_unit and same_market

    def agrees(self, other: "Claim") -> bool:
        leeway = max(self.leeway, other.leeway)
        if self.high == other.high == NO_END:
            return self.low == other.low
        return self.low <= other.high + leeway and other.low <= self.high + leeway


def claims_on(page: ShopPage, reader: Reader | None = None) -> list[Claim]:
    """`reader` is the one that has read the store's other pages."""
    headings = {text: level for level, text in page.headings}
    language, is_policy = page.document.language, page.role == "policy"
    found = (reader or Reader()).readings_in(page.lines, "", language, headings, is_policy)
    return _as_claims(found, page.url, page.role)


def claims_in(lines: Iterable[str], url: str, question: str = "") -> list[Claim]:
    """`question` gives the subject for sentences that name none, as an answer's may."""
    return _as_claims(Reader().readings_in(lines, question), url, "page")


def _as_claims(readings: Iterable[Stated], url: str, role: Role) -> list[Claim]:
    """A fee below some amount tells the free-shipping limit, unless there are more tiers."""
    found = list(islice(readings, MOST_PER_TEXT))
    steps = [(s.text, r.topic, r.figure.low) for s, r in found if r.topic in (FEE_BELOW, FEE_ABOVE)]
    has_tiers = len({step[1:] for step in steps}) > 1 or any(s[1] == FEE_ABOVE for s in steps)
    tiered = {text for text, *_ in steps if has_tiers}
    claims: dict[Claim, None] = {}
    for sentence, (topic, figure, conditions, words) in found:
        if topic in (FEE_BELOW, FEE_ABOVE) and has_tiers:
            continue
        topic = FREE_SHIPPING if topic == FEE_BELOW else topic
        if topic == SHIPPING_COST and sentence.text in tiered:
            conditions |= {f"the tier of {figure.low}"}
        conditions -= {_HOME_COUNTRY.get(sentence.language) or _HOME_COUNTRY.get(figure.unit)}
        claim = Claim(
            *(topic, figure.low, figure.high, figure.unit, conditions, words),
            *(_around(sentence.text, figure.start), url, role, sentence.language),
            _leeway(topic, figure),
        )
        claims[claim] = None
    return _beside_the_law(list(claims))


def _beside_the_law(claims: list[Claim]) -> list[Claim]:
    """A text may state the statutory period and its own extension of it. Both then hold."""
    if not any("extended" in each.conditions for each in claims):
        return claims
    return [c._replace(conditions=c.conditions | {BY_LAW}) if c.is_statutory else c for c in claims]


def _leeway(topic: str, figure: Figure) -> int:
    if figure.unit != DAYS:
        # "Over 499" is "from 500".
        return int(topic == FREE_SHIPPING)
    if figure.written_in == "week":
        # A week has five working days.
        return 2 * (topic in (DELIVERY_TIME, DISPATCH_TIME))
    return 0 if figure.written_in in ("day", "hour") else 2 + min(int(figure.low), 365) // 60


def _around(sentence: str, place: int) -> str:
    start = max(0, min(place - LONGEST_SENTENCE // 2, len(sentence) - LONGEST_SENTENCE))
    return sentence[start : start + LONGEST_SENTENCE]
