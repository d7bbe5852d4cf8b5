"""Finds the addresses in a list or a CSV file, however it was saved."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from kodybot.errors import WrongCall
from kodybot.utils.files import is_plain_text
from kodybot.web.urls import looks_like_address

_SAMPLE = 200
_ADDRESS_HEADER = re.compile(
    r"(?:top |page |landing )?(?:urls?|address(?:es)?|links?|pages?|(?:web ?)?sites?|domains?"
    r"|adress(?:e|er|a)?|sidor|sida|sider?)"
).fullmatch
_FOOTER = re.compile(r"(?:grand )?total\w*:?|sum\w*:?|i alt:?|\W+", re.IGNORECASE).fullmatch


@dataclass
class Table:
    header: list[str]
    """In lower case. Empty if there is none."""
    rows: list[list[str]]
    """From the first address on, without the rows that have nothing in its column."""
    column: int

    @property
    def addresses(self) -> list[str]:
        return [row[self.column] for row in self.rows]


def read_table(text: str, name: str) -> Table:
    if not is_plain_text(text):
        raise WrongCall(f"{name} is not a text file. Save it as CSV.")
    try:
        rows = _rows(text, _delimiter(text))
    except csv.Error as error:
        raise WrongCall(f"{name} cannot be read as a list or as CSV: {error}.") from None
    first = _first_address_row(rows)
    if first is None:
        raise WrongCall(f"{name} holds no web address. Give one a line, or a CSV column of them.")
    header = [cell.lower() for cell in rows[first - 1]] if first else []
    column = _address_column(rows[first:], header, name)
    # A blank in the address column is a note or a total, and a repeated header a joined file.
    body = [
        row
        for row in rows[first:]
        if "".join(row[column : column + 1]) and [cell.lower() for cell in row] != header
    ]
    while body and _FOOTER(body[-1][column]):
        body.pop()
    return Table(header, body, column)


def _rows(text: str, delimiter: str, limit: int | None = None) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    cleaned = ([cell.strip().strip("\ufeff\u200b") for cell in row] for row in rows)
    return list(islice((row for row in cleaned if any(row) and row[0][:2] != "# "), limit))


def _first_address_row(rows: list[list[str]]) -> int | None:
    starts = [n for n, row in enumerate(rows[:_SAMPLE]) if any(map(looks_like_address, row))]
    # A title may name the site, so a header below it outranks it.
    headers = [
        n + 1
        for n, row in enumerate(rows[:10])
        if n not in starts and n + 1 in starts and any(_ADDRESS_HEADER(c.lower()) for c in row)
    ]
    if headers and starts.index(headers[0]) <= 1 and rows[headers[0] - 1] not in rows[: starts[0]]:
        return headers[0]
    return starts[0] if starts else None


def _delimiter(text: str) -> str:
    """The separator that gives the rows one shape. An address may contain any of them but tab."""
    best, most = "\t", 1
    for delimiter in "\t;,|":
        rows = _rows(text, delimiter, _SAMPLE)
        if (first := _first_address_row(rows)) is None:
            continue
        body = [row for row in rows[first:] if any(map(looks_like_address, row))]
        width = sorted(map(len, body))[len(body) // 2]
        has_header = first > 0 and len(rows[first - 1]) >= width
        lined_up = all(len(row) == width for row in body) and any(map(_stands_apart, body))
        if width > most and (has_header or lined_up or delimiter == "\t"):
            best, most = delimiter, width
    return best


def _stands_apart(row: list[str]) -> bool:
    """Whether the cells are more than one address cut in two, as `/a?ids=1,2` would be."""
    address, *rest = row
    return (
        not looks_like_address(address)
        or address.endswith("/")
        or address.replace("://", "").count("/") == 0
        or any(not cell or " " in cell or looks_like_address(cell) for cell in rest)
        or ("?" not in address and len(row) > 2)
    )


def _address_column(rows: list[list[str]], header: list[str], name: str) -> int:
    sample = rows[:_SAMPLE]
    counts = [
        sum(looks_like_address(row[n]) for row in sample if n < len(row))
        for n in range(max(map(len, sample)))
    ]
    columns = [n for n, count in enumerate(counts) if count * 2 > max(counts)]
    named = [n for n in columns if n < len(header) and _ADDRESS_HEADER(header[n])]
    called_url = [n for n in named if header[n].startswith("url")]
    for choice in (columns, named, called_url):
        if len(choice) == 1:
            return choice[0]
    raise WrongCall(
        f"{name} has addresses in columns {' and '.join(str(n + 1) for n in columns)}. "
        "Head the one to use with 'url'."
    )
