"""The prices that a visitor sees, the likeliest main price first.

That is the nearest after the main heading. One counts as nearer in an element named as a price,
and as farther in a link or in boilerplate, as other products' prices are, or when it is for a unit,
a month or before tax. Of two amounts side by side, the lower is the current one.

Former prices, savings and delivery fees are left out. So are other products' prices on the page of
a product that shows none of its own.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.money import Amount, amounts, bare_amount
from kodybot.parsing.outline import Attributes, Outline, outline

_MOST = 1000
_SMALL_ELEMENT = 12
# Distances, in lines.
_BESIDE_HEADING, _UNNAMED, _QUALIFIED, _BARE, _REDUCED = 15, 25, 30, 10, -4
_IN_LINK, _FAR, _ELSEWHERE = 40, 100, 300

IS_ELSEWHERE = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|carousel|recently|mini-?cart|cart-?drawer"
    r"|footer|cookie|newsletter|modal|popup|menu"
).search
_IS_STOCK = re.compile(r"availab|(?:in|of)[-_]?stock|sold[-_]?out|\bsku\b").search
_MARKED = (
    ':is(del, s, strike, sup, select, [style*="line-through"], [class*="pri" i], [id*="pric" i],'
    ' [class*="pret"], [class*="prec"], [class*="preis"], [class*="strike"], [class*="through"],'
    ' [class*="compare"], [class*="decimal"], [class*="cents"], [class*="fraction"])'
)
_IS_PRICE = re.compile(r"price|(?<![a-z])(?:pris|pret|precio|preco|prix|preis)").search
_IS_FORMER = re.compile(
    r"(?<![a-z])(?:old|was|before|original|previous|list|compare|crossed|rrp)[-_]*price"
    r"|price[-_]*(?:old|was|before|original|previous|compare|crossed|rrp)"
    r"|compare[-_]?at|pret[-_]?vechi|line-?through|strike"
).search
_IS_FEE = re.compile(
    r"(?:shipping|delivery|savings?|installments?)[-_]*price|price[-_]*(?:shipping|delivery|sav)"
).search
_IS_REDUCED = re.compile(r"(?<![a-z])(?:sale|special|final|current|now|new|campaign|our)").search
_IS_RAISED = re.compile(r"decimal|cents|fraction").search
_CENTS = re.compile(r"[.,]?(\d\d)").fullmatch
# Private characters that carry what the markup said into the text.
_CENTS_MARK, _PRICE_MARK, _REDUCED_MARK, _FORMER_MARK, _END_MARK = map(chr, range(0xE001, 0xE006))
_MARKS = f"[{_PRICE_MARK}-{_END_MARK}]"
_HAS_MARK = re.compile(f"[{_CENTS_MARK}-{_END_MARK}]").search
_UNMARKING = [
    (
        re.compile(rf"(?<=\d){_MARKS}*+€[{_CENTS_MARK}-{_END_MARK}]*+(\d\d)(?![\d.,]| ?[%€])"),
        r",\1 €",
    ),
    (re.compile(rf"(?<=\d)(?<![.,]\d\d){_MARKS}++(?=\d\d(?![\d%]|[.,]\d))"), ","),
    (re.compile(rf"(?<=\d){_MARKS}++(?=\d)"), " "),
    (re.compile(_MARKS), ""),
    (re.compile(rf" ?[.,]? ?{_CENTS_MARK}"), ","),
]

# Words that make the amount after them a former price, a saving, a limit or a fee.
_NOT_THE_PRICE_BEFORE = re.compile(
    r"\b(?:før(?:pris)?|för(?:e|ut)|tidligere|tidigare|normalpris|vejl|veil|ord(?:inarie|inær)?"
    r"|rek|spar(?:e|er|a|ar)?|besparelse|rabatt?|was|save|rrp|msrp|m\.r\.p|uvp|statt|antes"
    r"|list price|vechi|prp"
    r"|vejledende|veiledende|rekommenderat|recomandat|30 (?:dage|dagar|dager|zile|days)\w*"
    r"|economis\w+|reducere|over|över|peste|above|fra[gk]t|porto|levering|leverans|livrare"
    r"|transport|shipping|delivery)\b\.?"
    r"(?: (?:\w*pris|price|op til|opptil|upp till|up to|fra|från|from|kun|på|de la|de|of))?[ :]*$",
    re.IGNORECASE,
).search
_NOT_THE_PRICE_AFTER = re.compile(
    r" ?(?:off|i rabatt?|rabatt?|reducere|i fra[gk]t)\b", re.IGNORECASE
).match
_BEFORE_TAX = (
    r"(?:e(?:ksk?|x[kc]?)l?\.?|excluding|uden|utan|uten|f[aă]r[aă]|\+) ?(?:moms|mva|tva|vat)\b"
)
_QUALIFIED_BEFORE = re.compile(
    rf"(?:\b(?:jmf|jfr|jämför|kilo|liter|enheds|enhets)[-. ]*pris|\bpris {_BEFORE_TAX}|\bpant"
    r"|\brat[aăe](?: lunar[aăe])?(?: de la| de)?|\d ?x)[ :]*$",
    re.IGNORECASE,
).search
_QUALIFIED_AFTER = re.compile(
    rf"[ (]*(?:{_BEFORE_TAX}|(?:/|pr\.? |per |pe |om |i ) ?(?:1 ?|100 ?)?"
    r"(?:kg|kilo|g|l|ltr|liter|ml|mdr?|mnd|mån|måned(?:en)?|månad(?:en)?|lun[aă]|mo|month)\b)",
    re.IGNORECASE,
).match
_DIGIT = re.compile(r"\d").search


class Tag(NamedTuple):
    distance: int
    amount: Decimal
    sign: str
    is_foreign: bool
    """Probably another product's."""

    @property
    def is_prominent(self) -> bool:
        """Named as a price, and close to the main heading."""
        return self.distance < _UNNAMED and bool(self.sign)

    @property
    def follows_heading(self) -> bool:
        return self.distance < _UNNAMED + 5 and bool(self.sign)


def price_tags(page: Document) -> tuple[list[Tag], set[Decimal]]:
    """The current prices, and the amounts that are struck out."""
    if not page.tree.body:
        return [], set()
    body = page.tree.body.clone()
    former = _mark(body)
    text = outline(body)
    heading = _heading(text, page.title)
    tags = sorted(_tags(text, heading), key=lambda tag: tag.distance)
    if tags and tags[0].distance > _FAR and _is_one_product(page, text, heading):
        return [], former
    return tags, former


def main_heading(page: Document) -> LexborNode | None:
    """A logo may be an h1 too, so the longest one that the title repeats comes first."""
    title = page.title.lower()

    def fit(node: LexborNode) -> tuple[int, bool]:
        words = squeeze(node.text()[:300]).lower()
        return len(words) * (words[:40] in title and not node.css_first("a")), bool(words)

    return max(page.tree.tags("h1")[:10], key=fit, default=None)


def _mark(body: LexborNode) -> set[Decimal]:
    """Takes former prices out and returns them, and marks the current ones."""
    former: set[Decimal] = set()
    for node in reversed(body.css(_MARKED)):
        if node.mem_id == body.mem_id or not (first := node.first_child):
            continue
        tag, attributes = node.tag, node.attributes
        names = _names(attributes)
        if tag == "select":
            node.unwrap()
        elif (
            tag in ("del", "s", "strike")
            or "line-through" in (attributes.get("style") or "")
            or ((_IS_FORMER(names) or _IS_FEE(names)) and _holds_one_price(node))
        ):
            former.update(amount.value for amount in amounts(_short_text(node)))
            node.replace_with(f" {_FORMER_MARK}")
        elif (tag == "sup" or _IS_RAISED(names)) and (cents := _CENTS(_short_text(node))):
            node.replace_with(_CENTS_MARK + cents[1])
        elif _IS_PRICE(names):
            first.insert_before(_REDUCED_MARK if _IS_REDUCED(names) else _PRICE_MARK)
            node.insert_child(_END_MARK)
    return former


def _names(attributes: Attributes) -> str:
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower()


def _short_text(node: LexborNode) -> str:
    """Nothing for a large element, as reading each of many nested ones would be quadratic."""
    is_large = next(islice(node.traverse(), _SMALL_ELEMENT, None), None)
    return "" if is_large else _unmarked(node.text()[:200])


def _holds_one_price(node: LexborNode) -> bool:
    """A wrapper around both the former price and the current one is often named for the former."""
    text = _short_text(node)
    values = {amount.value for amount in amounts(text)}
    return bool(text) and len(values) < 2 and _FORMER_MARK not in node.text()


def _unmarked(text: str) -> str:
    if _HAS_MARK(text):
        for pattern, replacement in _UNMARKING:
            text = pattern.sub(replacement, text)
    return squeeze(text)


def _heading(text: Outline, title: str) -> int:
    """The line that names the product: a main heading or a long line that the title repeats."""
    title = title.lower()

    def fit(number: int) -> tuple[bool, bool, bool]:
        line, tag = text.lines[number], text.tags[number]
        repeated = len(line) * 3 > len(title) and line[:40].lower() in title
        return repeated and tag.startswith("h"), tag == "h1", repeated

    unlinked = (
        number for number, tag in enumerate(text.tags) if tag == "h1" or not text.linked[number]
    )
    best = max(unlinked, key=fit, default=-1)
    return best if best >= 0 and any(fit(best)) else -1


def _is_one_product(page: Document, text: Outline, heading: int) -> bool:
    if heading < 0:
        return False
    return page.meta_value("og:type") in ("product", "og:product") or any(
        heading < start <= heading + _BESIDE_HEADING and _IS_STOCK(_names(attributes))
        for start, _, _, attributes in text.regions
    )


def _tags(text: Outline, heading: int) -> Iterator[Tag]:
    found = list(islice(_written(text), _MOST))
    priced, elsewhere = bytearray(len(text.lines)), bytearray(len(text.lines))
    for number, *_ in found:
        priced[number] = 1
    upto = list(accumulate(priced, initial=0))
    apart = [
        (start, end, tag, attributes)
        for start, end, tag, attributes in text.regions
        if upto[end] > upto[start] and not start <= heading < end
    ]
    cards = [region for region in apart if (region[3].get("itemtype") or "").endswith("/Product")]
    named = [each for each in apart if each[2] == "footer" or IS_ELSEWHERE(_names(each[3]))]
    for start, end, *_ in named + (cards if cards[1:] else []):
        elsewhere[start:end] = b"\1" * (end - start)
    for number, extra, value, sign in found:
        away = number - heading if number >= heading else (heading - number) * 2 + _BESIDE_HEADING
        in_link = text.linked[number] * 2 > len(text.lines[number])
        distance = away + extra + _IN_LINK * in_link + _ELSEWHERE * elsewhere[number]
        is_foreign = away > (_BESIDE_HEADING if in_link or elsewhere[number] else _FAR)
        yield Tag(distance, value, sign, is_foreign)


def _written(text: Outline) -> Iterator[tuple[int, int, Decimal, str]]:
    """Each amount's line, what its wording and markup add to its distance, its value and sign."""
    is_named = is_reduced = False
    for number, marked in enumerate(text.lines):
        # A mark on a line of its own is that of an element around the next line.
        is_reduced = is_reduced or _REDUCED_MARK in marked
        is_named = is_named or is_reduced or _PRICE_MARK in marked
        if _DIGIT(marked):
            line = _unmarked(marked)
            extra = _REDUCED if is_reduced else 0 if is_named else _UNNAMED
            written = list(islice(amounts(line), _MOST))
            if is_named and not written and (bare := bare_amount(line)):
                written, extra = [bare], extra + _BARE
            current = [one for one in written if not _is_excluded(line, one)]
            if len(current) == 2 and _is_reduced_to(line, *current):
                current.reverse()
            for one in current:
                yield number, extra + _QUALIFIED * _is_qualified(line, one), one.value, one.sign
        if marked.strip(f" {_PRICE_MARK}{_REDUCED_MARK}{_FORMER_MARK}"):
            is_named = is_reduced = False


def _is_reduced_to(line: str, first: Amount, second: Amount) -> bool:
    is_next = first.sign == second.sign and not line[first.end : second.start].strip()
    return is_next and first.value / 3 < second.value < first.value


def _is_excluded(line: str, amount: Amount) -> bool:
    return bool(
        _NOT_THE_PRICE_BEFORE(line, max(0, amount.start - 40), amount.start)
        or _NOT_THE_PRICE_AFTER(line, amount.end)
    )


def _is_qualified(line: str, amount: Amount) -> bool:
    return bool(
        _QUALIFIED_BEFORE(line, max(0, amount.start - 30), amount.start)
        or _QUALIFIED_AFTER(line, amount.end)
    )
