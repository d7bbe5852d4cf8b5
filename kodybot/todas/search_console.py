"""Google Search Console's export of pages: the ZIP file, or Pages.csv from it."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kodybot.errors import WrongCall
from kodybot.tasks.arguments import Arguments
from kodybot.tasks.table import Table, read_table
from kodybot.utils.charsets import decode
from kodybot.utils.files import MAX_BYTES, read_bytes, within_size
from kodybot.web.urls import BadAddress, from_user

_CLICKS = re.compile(r"[ck]li[ck]").search
_IMPRESSIONS = re.compile(r"impres|e(?:x|ks)poner|visning|afi[sșş]").search
_COUNT = re.compile(r"(\d{1,3}(?:[\s.,'’]\d{3})+|\d+)(?:[.,]0{1,2})?").fullmatch


class Traffic(NamedTuple):
    clicks: int
    impressions: int


class RankedArguments(Arguments):
    """`-a urls=` may be an export, and its pages then come in order of their clicks."""

    @cached_property
    def traffic(self) -> dict[str, Traffic | None]:
        return read_pages(self.urls) if self.urls else {}

    def listed(self, path: Path) -> Iterable[str]:
        return self.traffic


def read_pages(path: Path) -> dict[str, Traffic | None]:
    """Each page with its figures, most clicks first. A plain list keeps its order."""
    data = read_bytes(path)
    table = _from_zip(data, path) if data[:2] == b"PK" else read_table(decode(data), str(path))
    if not (columns := _figure_columns(table)):
        return dict.fromkeys(table.addresses)
    pages: dict[str, Traffic] = {}
    for row in table.rows:
        try:
            # Links to a page's sections are listed apart, and add up to the page.
            url = from_user(row[table.column])
        except BadAddress:
            url = row[table.column]
        clicks, impressions = (_count(row, column, url, path) for column in columns)
        before = pages.get(url, Traffic(0, 0))
        pages[url] = Traffic(before.clicks + clicks, before.impressions + impressions)
    return dict(sorted(pages.items(), key=lambda page: page[1], reverse=True))


def _from_zip(data: bytes, path: Path) -> Table:
    """The files' names are translated, so the pages are told by their addresses."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in [name for name in archive.namelist() if name.lower().endswith(".csv")][:50]:
                with archive.open(name) as file:
                    text = decode(within_size(file.read(MAX_BYTES + 1), path))
                if re.search(r'(?m)^"?https?://', "\n".join(text.split("\n", 2)[:2])):
                    return read_table(text, f"{name} in {path}")
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise WrongCall(f"{path} is a damaged or encrypted ZIP file.") from None
    raise WrongCall(f"{path} holds no CSV file of pages. In Search Console, export as CSV.")


def _figure_columns(table: Table) -> tuple[int, int | None] | None:
    """By name where we know the language, else by their place beside the click-through rate."""
    clicks, impressions = (
        next((n for n, name in enumerate(table.header) if match(name) and n != table.column), None)
        for match in (_CLICKS, _IMPRESSIONS)
    )
    if clicks is not None:
        return clicks, impressions
    if "%" in "".join(table.rows[0][table.column + 3 : table.column + 4]):
        return table.column + 1, table.column + 2
    return None


def _count(row: list[str], column: int | None, url: str, path: Path) -> int:
    cell = row[column] if column is not None and column < len(row) else ""
    if cell in ("", "-"):
        return 0
    if not (found := _COUNT(cell)):
        raise WrongCall(f"{path}: {cell!r} in the row of {url} is not a whole number.")
    return int(re.sub(r"\D", "", found[1]))
