"""Measures and weights, in one unit whatever they were written in."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from spiders.todas.fact_check.facts import Fact, Vocabulary, words
from spiders.todas.fact_check.packaging import PACKAGE_LABELS, whose

_UNITS = [
    (re.compile(pattern, re.IGNORECASE), dimension, Decimal(size))
    for pattern, dimension, size in (
        (r"g/m[²2]|gsm", "fabric weight", "1"),
        (r"fl\.? ?oz", "volume", "29.5735"),
        (r"mm|millimet(?:er|re)s?", "length", "1"),
        (r"cm|centimet(?:er|re)s?", "length", "10"),
        (r"dm", "length", "100"),
        (r"met(?:er|re)s?|(?-i:m)", "length", "1000"),
        (r"inch(?:es)?|in(?! (?!x |high|tall|wide|long|deep|thick)\w)|tum|tommer|zoll|[\"″”]",
         "length", "25.4"),
        (r"ft|feet|foot|fot", "length", "304.8"),
        (r"mg", "mass", "0.001"),
        (r"gram(?:s|m|mes)?|gr|(?-i:g)", "mass", "1"),
        (r"hg|hekto", "mass", "100"),
        (r"kgs?|kilo(?:gram)?s?", "mass", "1000"),
        (r"lbs?|pounds?", "mass", "453.59237"),
        (r"oz|ounces?", "mass", "28.349523"),
        (r"ml|millilit(?:er|re)s?", "volume", "1"),
        (r"cl|centiliter", "volume", "10"),
        (r"dl|deciliter", "volume", "100"),
        (r"lit(?:er|re)s?|l", "volume", "1000"),
    )
]  # fmt: skip
_UNIT = "(?:" + "|".join(pattern.pattern for pattern, *_ in _UNITS) + ")"
_END = r"(?![^\Wx]|x[^\W\d]|/[^\W\d])"
_NUMBER = (
    r"(?:\d{1,3} )?\d/(?:2|4|8|16)|[1-9]\d{0,2}(?: \d{3}){1,2}(?:[.,]\d{1,3})?"
    r"|\d{1,7}(?:[.,]\d{1,4}){0,2}"
)
_LETTER = r"(?-i:[LBWDHØø⌀])[.:]? ?"
_SIDE = re.compile(rf"({_LETTER})?({_NUMBER})(?:[ -]?({_UNIT}){_END})?", re.IGNORECASE)
_TIMES = r" ?[x×*] ?"
_PART = rf"(?:{_LETTER})?(?:{_NUMBER})(?:[ -]?{_UNIT}{_END})?"
_QUANTITY = re.compile(
    rf"(?<!\w)(?<!\d[.,/]){_PART}"
    rf"(?:(?P<size>(?:{_TIMES}{_PART}){{1,3}})|(?P<range> ?(?:[-–—]|till|to) ?{_PART}))?",
    re.IGNORECASE,
)
# "Weight (kg): 1.2"
_UNIT_FIRST = re.compile(rf"(?:[(\[]|, | in? )({_UNIT})[)\]]?[:| ]{{1,3}}$", re.IGNORECASE).search
_ORDER = re.compile(rf"\b[LBWDH](?:(?:{_TIMES}|/)[LBWDH]){{1,2}}\b", re.IGNORECASE).search
_ABOUT = re.compile(
    r"(?:\b(?:ca|cirka|circa|ungefär|omkring|runt|drygt|knappt|about|around|approx\w*)\.?|[~≈]) ?$",
    re.IGNORECASE,
).search
_CONJUNCTION = re.compile(r"[,;]|\b(?:och|and|og|und)\b", re.IGNORECASE).search
_LETTERS = dict(L="length", B="width", W="width", D="depth", H="height")
_NOT_ENGLISH_DECIMALS = ("lb", "pound", "ft", "feet", "in", "oz")
_NEAR = 60


@cache
def labels(dimension: str) -> Vocabulary:
    return Vocabulary(words().get(dimension, {dimension: "(?!)"}))


def quantities(sentence: str, packaged: bool = False) -> Iterator[Fact]:
    """`packaged` holds until the sentence says otherwise."""
    start = 0
    for found in _QUANTITY.finditer(sentence):
        before = sentence[max(start, found.start() - _NEAR) : found.start()]
        sides = _SIDE.findall(found[0])
        heading = _UNIT_FIRST(before)
        if not (last_unit := sides[-1][2] or (heading and heading[1])):
            continue
        read = [_measure(number, unit or last_unit) for _, number, unit in sides]
        dimension = read[-1][0]
        if any(each[0] != dimension for each in read):
            continue
        after = sentence[found.end() : found.end() + _NEAR]
        name, taken = _label(dimension, before, after)
        said, marked = whose(before, after)
        is_packaged = name in PACKAGE_LABELS or (packaged if said is None else said)
        # "Package: 60 x 40 cm, 5.1 kg", but not "5.1 kg with the package, or 4.2 kg".
        packaged = packaged if marked or said is None else said
        start = found.end() + max(taken, marked)
        names = [_letter(letter) for letter, _, _ in sides]
        shape = "size" if found["size"] else "range" if found["range"] else ""
        if is_packaged and (shape == "size" or name == "weight"):
            name = PACKAGE_LABELS[name == "weight"]
        if shape == "size" and (order := _ORDER(f"{before} {after[:15]}")):
            named = [_letter(letter) for letter in re.findall("[LBWDH]", order[0].upper())]
            names = named if len(named) == len(sides) else names
        whole = [(name if shape == "size" else names[0] or name, found[0], shape, read)]
        if shape == "size" and all(names):
            whole = [
                (side, f"{number} {unit or last_unit}", "", [one])
                for side, (_, number, unit), one in zip(names, sides, read, strict=True)
            ]
        elif shape == "size" and name != "package size":
            whole = [("", found[0], shape, read)]
        for label, written, form, parts in whole:
            yield Fact(
                type="measure" if dimension in ("length", "volume") else "weight",
                group=dimension,
                name=label,
                written=written if sides[-1][2] or len(whole) > 1 else f"{written} {last_unit}",
                sentence=sentence,
                values=tuple(value for _, value, _ in parts),
                step=max(step for *_, step in parts),
                shape=form,
                approximate=bool(_ABOUT(before)),
                packaged=is_packaged,
            )


def _letter(letter: str) -> str:
    return _LETTERS.get(letter[0], "diameter") if letter else ""


def _label(dimension: str, before: str, after: str) -> tuple[str, int]:
    """What the number measures, and how much of the text after it says so."""
    leading, trailing = labels(dimension).find(before), labels(dimension).find(after)
    # "75 cm high", but not the next label of "Height 75 cm Width 60 cm".
    if trailing and re.fullmatch(r"\)? (?:in? |på )?", after[: trailing[0][1].start()]):
        name, found = trailing[0]
        if not (leading and re.match(r" ?[:(]| \d", after[found.end() :])):
            return name, found.end()
    if leading:
        name, found = leading[-1]
        between = before[found.end() :]
        if len(between) < 8 or not _CONJUNCTION(between):
            # "Package weight" and "max load" say more than the word that follows them.
            return leading[0][0] if name == "weight" and len(leading) == 2 else name, 0
    return {"length": "", "mass": "weight"}.get(dimension, dimension), 0


def _measure(number: str, unit: str) -> tuple[str, Decimal, Decimal]:
    """The dimension, the value and what its last digit is worth."""
    dimension, size = next((d, s) for pattern, d, s in _UNITS if pattern.fullmatch(unit))
    if "/" in number:
        whole, _, fraction = number.rpartition(" ")
        above, below = map(Decimal, fraction.split("/"))
        return dimension, (Decimal(whole or 0) + above / below) * size, size / below
    *groups, last = re.split(r"[.,]", number.replace(" ", ""))
    # 1.250 g is over a kilo and 1,250 kg is too: nobody gives thousandths of a small unit.
    english = "," in number and unit.lower().startswith(_NOT_ENGLISH_DECIMALS)
    in_thousands = len(last) == 3 and groups != ["0"] and (size == 1 or english)
    if not groups or (in_thousands and len(set(re.findall("[., ]", number))) == 1):
        return dimension, Decimal("".join((*groups, last))) * size, size
    return dimension, Decimal(f"{''.join(groups)}.{last}") * size, size.scaleb(-len(last))
