"""A Google Merchant product feed: RSS, Atom or a table, perhaps packed."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal

from lxml import etree

from kodybot.parsing.money import machine_amount
from kodybot.todas.shopify import Variant, variant_id
from kodybot.utils import charsets
from kodybot.utils.phrases import phrase
from kodybot.web import encodings
from kodybot.web.sitemaps import MAX_BYTES

FeedItem = dict[str, str]

REQUIRED = ("id", "title", "description", "link", "image_link", "price", "availability")

_LONGEST = {"id": 50, "title": 150, "description": 5000}
_IN_STOCK = {"in_stock": True, "out_of_stock": False, "preorder": None, "backorder": None}
_PRICE = re.compile(r"(\d[\d., ]{0,20}?) ?([A-Z]{3})|([A-Z]{3}) ?(\d[\d., ]{0,20})").fullmatch
_ATOM_NAMES = {"summary": "description"}
_STRUCTURED = {"structured_title": "title", "structured_description": "description"}
"""What stands in for a field when AI has written it."""
_SOURCE_TYPE = re.compile(r"^(?:trained_algorithmic_media|default)?:")


class BadFeed(ValueError):
    """Says what is wrong, without quoting the file."""


def feed_items(data: bytes) -> Iterator[FeedItem]:
    """Raises `BadFeed`, or `BadEncoding` if it cannot be unpacked."""
    data = encodings.unpack(data, MAX_BYTES)
    # Google takes UTF-16 with no mark of its byte order.
    unmarked = {0: "charset=utf-16be", 1: "charset=utf-16le"}.get(data.find(b"\0", 0, 2))
    data = charsets.decode(data, unmarked).lstrip().encode()
    return map(_with_plain_texts, _from_xml(data) if data.startswith(b"<") else _from_table(data))


def faults_in(item: FeedItem) -> Iterator[str]:
    """Why Google would reject the item, in words that complete "N items …"."""
    yield from (phrase(f"lack {name}") for name in REQUIRED if not item.get(name))
    for name, longest in _LONGEST.items():
        if len(item.get(name, "")) > longest:
            yield phrase(f"have over {longest:,} characters in {name}")
    for name in ("price", "sale_price"):
        if item.get(name) and not _money(item[name])[0]:
            yield phrase(f"have no amount and currency in {name}")
    for name in ("link", "image_link"):
        if item.get(name) and not item[name].startswith(("http://", "https://")):
            yield phrase(f"have no full address in {name}")
    if (stock := _stock(item)) and stock not in _IN_STOCK:
        yield phrase("have an unknown availability")
    elif stock in ("preorder", "backorder") and not item.get("availability_date"):
        yield phrase("lack availability_date")


def as_variant(item: FeedItem, now: float) -> Variant:
    on_sale = item.get("sale_price") and _covers(item.get("sale_price_effective_date", ""), now)
    price, currency = _money(item.get("sale_price" if on_sale else "price", ""))
    id_ = item.get("id", "")[:100]
    variant = variant_id(item.get("link")) or variant_id(id_) or id_
    return Variant(variant, id_, price, currency, _IN_STOCK.get(_stock(item)))


def _with_plain_texts(item: FeedItem) -> FeedItem:
    for structured, name in _STRUCTURED.items():
        if not item.get(name) and (said := item.get(structured)):
            item[name] = _SOURCE_TYPE.sub("", said).strip('"')
    return item


def _stock(item: FeedItem) -> str:
    return item.get("availability", "").lower().replace(" ", "_")


def _money(written: str) -> tuple[Decimal | None, str]:
    if not (found := _PRICE(written)):
        return None, ""
    return machine_amount(found[1] or found[4]), found[2] or found[3]


def _covers(period: str, now: float) -> bool:
    try:
        start, end = (datetime.fromisoformat(part.strip()) for part in period.split("/"))
        if not end.tzinfo and (end.hour, end.minute) == (0, 0):
            end = end.replace(hour=23, minute=59)
        start, end = (moment.replace(tzinfo=moment.tzinfo or UTC) for moment in (start, end))
    except ValueError:
        return True
    return start.timestamp() <= now <= end.timestamp()


def _from_xml(data: bytes) -> Iterator[FeedItem]:
    entries = etree.iterparse(
        io.BytesIO(data), tag=("{*}item", "{*}entry"), encoding="utf-8", resolve_entities=False
    )
    try:
        for _, node in entries:
            item: FeedItem = {}
            # Children only: `shipping` nests a price of its own.
            for child in node.iterchildren("{*}*"):
                name = child.tag.rpartition("}")[2]
                said = child.findtext("{*}content") if name in _STRUCTURED else None
                if value := (said or child.text or child.get("href") or "").strip():
                    item[_ATOM_NAMES.get(name, name)] = value
            node.clear()
            yield item
    except etree.XMLSyntaxError as error:
        raise BadFeed(f"it is not well-formed XML (line {error.lineno})") from None


def _from_table(data: bytes) -> Iterator[FeedItem]:
    first = data[:2000].partition(b"\n")[0]
    delimiter = max("\t,;|~", key=lambda each: first.count(each.encode()))
    quoted = _quotes_values(data, delimiter)
    rows = csv.reader(_lines(data), delimiter=delimiter, quotechar='"' if quoted else None)
    try:
        names = [
            # A header may list a field's parts: structured_title(digital_source_type:content).
            name.partition("(")[0].strip().lower().replace(" ", "_").removeprefix("g:")
            for name in next(rows, [])
        ]
        if len(set(names) & set(REQUIRED)) < 2:
            raise BadFeed("it is neither XML nor a table of products")
        items = (dict(zip(names, map(str.strip, row), strict=False)) for row in rows)
        yield from (item for item in items if any(item.values()))
    except csv.Error:
        raise BadFeed(f"it is not a readable table (line {rows.line_num})") from None


def _quotes_values(data: bytes, delimiter: str) -> bool:
    """Google also lets a quotation mark be an ordinary character, which a title may start with."""
    try:
        deque(csv.reader(_lines(data), delimiter=delimiter, strict=True), maxlen=0)
    except csv.Error:
        return delimiter in ",;"
    return True


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
