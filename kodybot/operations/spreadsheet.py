"""Reads and writes the files that spreadsheet programs save: CSV with any separator, and .xlsx."""

import csv
import io
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from kodybot.errors import WrongCall
from kodybot.extensions.csv import as_text, from_text
from kodybot.utils.charsets import decode
from kodybot.utils.files import is_plain_text, read_bytes, writing_to
from kodybot.utils.terminal import count
from kodybot.web.urls import looks_like_address

MOST_ROWS, MOST_BYTES = 5000, 10_000_000

_SEPARATORS = "\t;,|"
_WIDEST = 200
_END = "\0"


class Row(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: list[str]
    links: dict[int, str]
    """By column, where a cell that shows something else links to."""
    is_split: bool = False
    """It is a line of text, so a stray separator may have shifted its cells."""
    never_ends: bool = False


def readings(path: Path) -> dict[str, list[Row]]:
    """A workbook's sheets by name, or a text as each separator would split it. No row is empty."""
    data = read_bytes(path)
    if len(data) > MOST_BYTES:
        raise _too_large(path)
    if data.startswith(b"PK\x03\x04"):
        return _sheets(data, path)
    if not is_plain_text(text := decode(data)):
        raise _unknown_format(path)
    try:
        return {each: _rows(path, _split(text, each)) for each in _SEPARATORS}
    except csv.Error as error:
        raise WrongCall(f"{path} cannot be read as CSV: {error}.") from None


def is_sheet(name: str) -> bool:
    return name not in tuple(_SEPARATORS)


def export(path: Path | None, rows: Sequence[Sequence[Any]]) -> list[str]:
    """Writes the file, and returns what to print. Without a file, that is the CSV."""
    if not path or str(path) == "-":
        return _as_csv(rows).split("\r\n")[:-1]
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise WrongCall(f"-o takes a file that ends in .csv or .xlsx, not {path}.")
    with writing_to(path):
        if path.suffix.lower() == ".xlsx":
            _write_workbook(path.expanduser(), rows)
        else:
            # Without the mark, Excel garbles å, ä and ö.
            path.expanduser().write_text(_as_csv(rows), "utf-8-sig", newline="")
    return [f"Wrote {count(len(rows) - 1, 'row')} to {path}."]


def _as_csv(rows: Sequence[Sequence[Any]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def _split(text: str, separator: str) -> Iterable[Row]:
    # The reader would take all after a quote that is never closed for one cell, and not say so.
    source = io.StringIO(f"{text}\n{_END}", newline=None)
    for number, cells in enumerate(
        csv.reader(source, delimiter=separator, skipinitialspace=True), 1
    ):
        if cells != [_END]:
            yield Row(number, list(map(from_text, cells)), {}, True, _END in "".join(cells[-1:]))


def _rows(path: Path, rows: Iterable[Row]) -> list[Row]:
    kept = []
    for row in rows:
        cells = [cell.replace("\ufeff", "").replace("\u200b", "").strip() for cell in row.cells]
        if any(cells) and not cells[0].startswith("# "):
            kept.append(row._replace(cells=cells[:_WIDEST]))
        if len(kept) > MOST_ROWS:
            raise _too_large(path)
    return kept


def _sheets(data: bytes, path: Path) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    try:
        if sum(each.file_size for each in ZipFile(io.BytesIO(data)).infolist()) > MOST_BYTES * 2:
            raise _too_large(path)
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(io.BytesIO(data), data_only=True)
    except (BadZipFile, LookupError, OSError, SyntaxError, TypeError, ValueError):
        raise _unknown_format(path) from None
    shown = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: _rows(path, _cells(sheet)) for sheet in shown}


def _cells(sheet: Any) -> Iterable[Row]:
    # `iter_rows` would make every empty cell up to the last one that has ever been formatted.
    cells = {at: cell for at, cell in sheet._cells.items() if cell.value is not None}
    # A client's name is often merged over the rows of its sites.
    for span in sheet.merged_cells.ranges:
        if first := cells.get((span.min_row, span.min_col)):
            cells |= dict.fromkeys(span.left, first)
    rows: dict[int, Row] = {}
    for (number, column), cell in sorted(cells.items()):
        row = rows.setdefault(number, Row(number, [], {}))
        if column <= _WIDEST:
            row.cells.extend([*[""] * (column - 1 - len(row.cells)), text := str(cell.value)])
            if cell.hyperlink and cell.hyperlink.target and not looks_like_address(text.strip()):
                row.links[column - 1] = cell.hyperlink.target
    return rows.values()


def _write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    sheet = (workbook := Workbook(write_only=True)).create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not (value := ILLEGAL_CHARACTERS_RE.sub(" ", value)).startswith(("=", "#")):
            return value or None
        # Or it would be a formula, or an error.
        (text := WriteOnlyCell(sheet, value)).data_type = "s"
        return text

    for column, values in enumerate(zip(*rows, strict=True), 1):
        width = min(max(map(len, map(str, values))) + 2, 60)
        sheet.column_dimensions[get_column_letter(column)].width = max(width, 13)
    sheet.freeze_panes = "A2"
    for row in rows:
        sheet.append(list(map(cell, row)))
    workbook.save(path)


def _too_large(path: Path) -> WrongCall:
    return WrongCall(f"{path} is over {MOST_ROWS:,} rows or {MOST_BYTES // 10**6} MB. Split it.")


def _unknown_format(path: Path) -> WrongCall:
    return WrongCall(f"{path} is neither CSV nor .xlsx. Save it as one of those, with no password.")
