"""The sentences on returns and shipping in a Swedish or English text, and the figures in them."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from kodybot.parsing.money import amounts, currency_of, plain
from kodybot.parsing.sentences import sentences

RETURN_PERIOD, SHIPPING_COST = "return period", "shipping cost"
FREE_SHIPPING, DELIVERY_TIME = "free-shipping limit", "delivery time"
TOPICS = (RETURN_PERIOD, SHIPPING_COST, FREE_SHIPPING, DELIVERY_TIME)
LONGEST_SENTENCE = 260
MOST_PER_TEXT = 40


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_WORDS = {
    1: "en ett one a", 2: "två two", 3: "tre three", 4: "fyra four", 5: "fem five", 6: "sex six",
    7: "sju seven", 8: "åtta eight", 10: "tio ten", 14: "fjorton fourteen", 20: "tjugo twenty",
    30: "trettio thirty", 60: "sextio sixty", 90: "nittio ninety", 100: "hundra hundred",
}  # fmt: skip
_NUMBERS = {word: number for number, words in _WORDS.items() for word in words.split()}
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
_PERIOD = _any(
    rf"(?P<within>\b(?:inom|within|upp till|up to) )?(?<![\w.,])(?P<low>{_COUNT})"
    rf"(?: ?(?:[-–—]|till|to) ?(?P<high>{_COUNT}))?\)?[ -]?(?:\(\d+\) )?"
    r"(?:business |working |calendar |arbets|var|kalender|helgfria (?:var)?)?"
    r"(?:(?P<week>veck(?:a|or)s?|weeks?)|(?P<month>månad(?:er)?s?|months?)|dag(?:ar)?s?|days?)\b"
)
_RETURNS = _any(r"retur|öppet köp|ånger|ångra|bytesrätt|withdraw|money.back|send (?:\w+ )?back")
_STATUTORY = _any(r"ånger|ångra|distansavtal|withdraw|statutory")
_NOT_THE_PERIOD = _any(
    r"återbetal|betalar (?:vi )?tillbaka|pengarna (?:\w+ )?inom|reklam|(?<!nöjd)(?<!kund)garanti"
    r"|warrant|handlägg|behandl|hanter|process|refunded"
    r"|refunds? (?:will|is|are|within|take)|(?:we|will) refund"
    r"|approved|godkän|defe[ck]t|damaged|skad|faulty|meddela|notif"
)
_SHIPPING = _any(r"frakt|porto\b|leverans|leverer|shipping|deliver|postage")
_DELIVERY = _any(r"leverans|leverer|frakttid|framme|deliver|arriv|shipping (?:time|takes)")
_NOT_DELIVERY = _any(
    r"\bskickas|\bpackas|dispatch|process|hämta|ligger kvar|försen|delay|kontakt|contact"
)
_NOT_A_FEE = _any(
    r"\b(?:in[ck]l|ex[ck]l)|outlöst|uthämta|unclaimed|rabatt|discount|ersätt|beräkna|calculated|tillkommer\W*$"
)
_FREE = _any(r"\bfri(?:tt)?\b|fraktfri|gratis|kostnadsfri|bjuder|\bfree\b")
_LIMIT_BEFORE = _any(
    r"\b(?:över|överstig\w+|minst|mer än|under|over|above|exceed\w*|at least|more than|below"
    r"|less than|spend|threshold(?: is| of)?|gräns\w*(?: är)?)[ :]+$"
)
_FROM = _any(r"\b(?:från|from|för|på|of|for) $")
_LIMIT_AFTER = _any(r" ?(?:eller mer|och uppåt|or more|and (?:up|above|over)|\+)")
_TO_GO = _any(r"\bkvar\b|ytterligare|\baway\b|\bmore (?:to|for)\b")
# Figures under different conditions do not contradict each other.
_CONDITIONS = {
    "express": _any(r"express|expedited|overnight|next.day|snabbfrakt|\bbud\b"),
    "home": _any(r"hemleverans|home delivery"),
    "pick-up": _any(r"paketbox|paketskåp|i butik|in.store|locker"),
    "letter": _any(r"\bbrev|varubrev|\bletter"),
    "bulky": _any(r"skrymmande|tunga|möbler|bulky|heavy|furniture|beställningsvar|made.to.order"),
    "members": _any(r"medlem|member"),
    "season": _any(r"\bjul(?:en|klapp\w*)?\b|christmas|holiday season|\brea(?:var\w+)?\b|\bsale\b"),
    "abroad": _any(r"\butom\b|utanför|utland|internation|abroad|outside|worldwide|övriga länder"),
    "EU": _any(r"\bEU\b|europ"),
    "Nordics": _any(r"norden|nordic"),
    "Norway": _any(r"norge|norway"),
    "Denmark": _any(r"danmark|denmark"),
    "Finland": _any(r"finland"),
    "Germany": _any(r"tyskland|germany"),
    "UK": _any(r"\bUK\b|storbritannien|united kingdom"),
    "USA": _any(r"\bUSA\b|united states"),
}
_BULLET = re.compile(r"\s[|•·✓✔]\s")
_CLAUSE_END = _any(
    r"[,;] | [-–—] (?!\d+ ?(?:\w*dag|\w* ?day))| (?:och|men|and|but|&) (?!uppåt|up\b)"
)


class Claim(NamedTuple):
    topic: str
    low: Decimal
    high: Decimal
    unit: str
    """`days`, a currency's code, or nothing for kronor and the like."""
    conditions: frozenset[str]
    sentence: str
    url: str

    @property
    def figure(self) -> tuple[object, ...]:
        """What it says, wherever and however that is worded."""
        return self.topic, self.low, self.high, self.unit, self.conditions

    @property
    def value(self) -> str:
        span = "–".join(dict.fromkeys((plain(self.low), plain(self.high))))
        return f"{span if self.low else f'up to {plain(self.high)}'} {self.unit or 'kr'}"

    def is_comparable(self, other: "Claim") -> bool:
        same_unit = self.unit == other.unit or {self.unit, other.unit} == {"", "SEK"}
        return same_unit and (self.topic, self.conditions) == (other.topic, other.conditions)

    def agrees(self, other: "Claim") -> bool:
        return self.low <= other.high and other.low <= self.high


def claims_in(lines: Iterable[str], url: str, question: str = "") -> list[Claim]:
    """`question` gives the subject for sentences that name none, as an answer's may."""
    claims: dict[Claim, None] = {}
    for line in lines:
        if question or _RETURNS.search(line) or _SHIPPING.search(line) or _DELIVERY.search(line):
            for sentence in sentences(_BULLET.sub("\n", line)):
                claims.update(dict.fromkeys(_claims(sentence.strip()[:1000], url, question)))
                if len(claims) >= MOST_PER_TEXT:
                    return list(claims)
    return _beside_the_law(list(claims))


def _beside_the_law(claims: list[Claim]) -> list[Claim]:
    """A text may state the statutory period and a longer one of its own. Both then hold."""
    lawful = [c for c in claims if c.topic == RETURN_PERIOD and _STATUTORY.search(c.sentence)]
    longest = max((c.high for c in claims if c.topic == RETURN_PERIOD), default=0)
    return [c for c in claims if not (c in lawful and c.high == 14 and longest > 14)]


def _claims(sentence: str, url: str, question: str) -> Iterator[Claim]:
    subject = question
    clauses = _CLAUSE_END.split(sentence)
    # What stands before the first figure, such as "To Norway, …", holds for the whole sentence.
    lead = re.split(r"\d", sentence, maxsplit=1)[0]
    for clause in clauses:
        if any(words.search(clause) for words in (_RETURNS, _SHIPPING, _DELIVERY)):
            subject = clause
        for topic, low, high, unit in _figures(clause, subject, sentence):
            said = f"{lead} {clause}"
            conditions = frozenset(
                name for name, words in _CONDITIONS.items() if words.search(said)
            )
            yield Claim(topic, low, high, unit, conditions, _around(clause, sentence), url)


def _figures(
    clause: str, subject: str, sentence: str
) -> Iterator[tuple[str, Decimal, Decimal, str]]:
    on_returns = _RETURNS.search(subject)
    for found in _PERIOD.finditer(clause):
        days = 7 if found["week"] else 30 if found["month"] else 1
        low, high = (_number(n) * days for n in (found["low"], found["high"] or found["low"]))
        if on_returns and low == high and not _NOT_THE_PERIOD.search(clause):
            yield RETURN_PERIOD, low, high, "days"
        elif _is_on_delivery(clause, subject, bool(found["high"])) and low <= high:
            yield DELIVERY_TIME, Decimal() if found["within"] and low == high else low, high, "days"
    if not _SHIPPING.search(subject) or _TO_GO.search(sentence):
        return
    is_free = _FREE.search(clause) or _FREE.search(subject)
    for amount in amounts(clause):
        unit, before = currency_of(amount.sign.rstrip("."), None) or "", clause[: amount.start]
        is_limit = _LIMIT_BEFORE.search(before[-30:]) or _LIMIT_AFTER.match(clause, amount.end)
        if is_limit or (is_free and _FROM.search(before[-6:])):
            if _FREE.search(sentence) or is_free:
                yield FREE_SHIPPING, amount.value, amount.value, unit
        elif not (on_returns or _FREE.search(clause) or _NOT_A_FEE.search(clause)):
            yield SHIPPING_COST, amount.value, amount.value, unit


def _is_on_delivery(clause: str, subject: str, is_range: bool) -> bool:
    named = _DELIVERY.search(subject) or (is_range and _SHIPPING.search(subject))
    others = (
        _RETURNS.search(subject),
        _NOT_DELIVERY.search(clause),
        _NOT_THE_PERIOD.search(clause),
    )
    return bool(named) and not any(others)


def _number(written: str) -> Decimal:
    return Decimal(written if written.isdecimal() else _NUMBERS.get(written.lower(), 0))


def _around(clause: str, sentence: str) -> str:
    if len(sentence) <= LONGEST_SENTENCE:
        return sentence
    start = max(0, min(sentence.find(clause), len(sentence) - LONGEST_SENTENCE))
    return sentence[start : start + LONGEST_SENTENCE]
