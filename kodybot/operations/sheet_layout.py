"""Finds an agency's table in its spreadsheet, and what each column and word stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import filterfalse
from pathlib import Path
from unicodedata import normalize

from kodybot.errors import WrongCall
from kodybot.operations import spreadsheet
from kodybot.operations.spreadsheet import Row
from kodybot.utils.files import packaged_toml
from kodybot.web.urls import looks_like_address

_ABOVE_THE_HEADER, _SAMPLE = 20, 200
_NOTHING = re.compile(r"[-\u2013\u2014]*|n/a", re.IGNORECASE).fullmatch
_FOOTER = re.compile(r"(?:(?:grand )?totalt?|sum(?:ma)?|i alt|antal)\b", re.IGNORECASE).match


@dataclass
class Layout:
    header: list[str]
    """Empty for a plain list of addresses."""
    columns: dict[str, int]
    body: list[Row]

    @property
    def unused(self) -> list[str]:
        return [
            name for n, name in enumerate(self.header) if name and n not in self.columns.values()
        ]

    def records(self) -> Iterator[tuple[Row, dict[str, str]]]:
        for row in filterfalse(self.is_aside, self.body):
            yield row, {name: _cell(row, n, name == "url") for name, n in self.columns.items()}

    def is_aside(self, row: Row) -> bool:
        """A total, a line of text between the rows, or the header of a joined file."""
        filled, url = [*filter(None, row.cells)], _cell(row, self.columns["url"], True)
        if any(map(looks_like_address, (url, *filled))):
            return False
        is_text = len(filled) == 1 and (not url or url.count(" ") > 1 or url.endswith(":"))
        return is_text or bool(_FOOTER(filled[0])) or filled == [*filter(None, self.header)]


def read(path: Path, sheet: str | None) -> Layout:
    readings = spreadsheet.readings(path)
    if sheet:
        readings = {name: rows for name, rows in readings.items() if _key(name) == _key(sheet)}
        if not readings:
            raise WrongCall(f"{path} has no sheet called {sheet!r}.")
    found = {name: each for name, rows in readings.items() if (each := _layout(rows, path))}
    if not found:
        raise WrongCall(f"{path} holds no web address. Give it a column of them, headed 'url'.")
    if len(sheets := [*filter(spreadsheet.is_sheet, found)]) > 1:
        names = " and ".join(map(repr, sheets))
        raise WrongCall(f"{path} has addresses on the sheets {names}. Choose with --sheet.")
    best = max(found.values(), key=lambda each: (len(each.columns), len(each.header)))
    if best.body[-1].never_ends:
        raise WrongCall(f"Row {best.body[-1].number} of {path} opens a quote that is never closed.")
    if not best.header and any(_has_more(row) for each in found.values() for row in each.body):
        raise WrongCall(f"{path} has no headings. Add a row such as: client, url, language")
    return best


def meaning(kind: str, typed: str) -> str | None:
    """What a word for a language, a role and so on stands for."""
    return next((name for name, words in _words()[kind].items() if _key(typed) in words), None)


def choices(kind: str) -> list[str]:
    return list(_words()[kind])


def _layout(rows: list[Row], path: Path) -> Layout | None:
    """The header is the row with the most known headings, of those that addresses stand under."""
    best = None
    for n, row in enumerate(rows[:_ABOVE_THE_HEADER]):
        if best and any(map(looks_like_address, row.cells)):
            break
        columns = _columns(row.cells, rows[n + 1 : n + _SAMPLE], path)
        if len(columns) > len(best.columns if best else ()):
            best = Layout(row.cells, columns, rows[n + 1 :])
    starts = (n for n, row in enumerate(rows) if any(map(looks_like_address, row.cells)))
    if best or (first := next(starts, None)) is None:
        return best
    column = [*map(looks_like_address, rows[first].cells)].index(True)
    return Layout([], {"url": column}, rows[first:])


def _columns(header: list[str], below: list[Row], path: Path) -> dict[str, int]:
    keys, headings = list(map(_key, header)), _words()["headings"]
    known = {
        name: [n for w in words for n, key in enumerate(keys) if key == w]
        for name, words in headings.items()
    }
    if not any(known.values()) or any(map(looks_like_address, header)):
        return {}
    # "Butik" may head either the names or the addresses, so the cells decide.
    counts = [
        sum(looks_like_address(_cell(row, n, True)) for row in below) for n in range(len(keys))
    ]
    urls, names = known.pop("url"), known.pop("client")
    taken = {n for columns in (*known.values(), names) for n in columns}
    most = max((counts[n] for n in urls), default=0)
    found = [n for n in urls if counts[n] * 2 > most] or [
        n for n, count in enumerate(counts) if count * 2 > len(below) and n not in taken
    ]
    if not found:
        return {}
    if len(found) > 1 and (found[0] not in urls or keys[found[0]] == keys[found[1]]):
        both = " and ".join(repr(header[n]) for n in found)
        raise WrongCall(f"{path} has addresses under {both}. Head only the one to use with 'url'.")
    known |= {"url": found, "client": [n for n in names if n != found[0]]}
    return {name: columns[0] for name, columns in known.items() if columns}


def _cell(row: Row, column: int, follow_link: bool) -> str:
    link = row.links.get(column, "") if follow_link else ""
    text = link if looks_like_address(link) else "".join(row.cells[column : column + 1])
    return "" if _NOTHING(text) else text


def _has_more(row: Row) -> bool:
    """Than one address, which may itself hold a comma or a semicolon."""
    first, *others = filter(None, row.cells)
    is_cut = looks_like_address(first) and "?" in first
    return bool(others) and not is_cut


@lru_cache(1024)
def _key(word: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", word.partition("(")[0].casefold())))


@cache
def _words() -> dict[str, dict[str, list[str]]]:
    def keys(words: str) -> list[str]:
        # "website" and "web site" are one key, which must not count a column twice.
        return [*dict.fromkeys(map(_key, words.split(",")))]

    tables = packaged_toml(__package__, "sheet_words.toml")
    return {
        kind: {name: keys(words) for name, words in table.items()} for kind, table in tables.items()
    }
