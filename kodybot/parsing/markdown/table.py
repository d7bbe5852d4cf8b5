"""An HTML table as a Markdown table, with each value under its heading."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

Rows = list[list[LexborNode]]

_GROUPS = {"thead": 0, "tbody": 1, "tfoot": 2}
_LAID_OUT = "table, h1, h2, h3, pre"
_NUMBER = re.compile(r"\s*\+?(\d{1,9})").match
# Spans may fill this many places for each cell, and repeat a text of this length.
_PLACES_PER_CELL, _SPARE_PLACES, _LONGEST_REPEATED = 10, 1000, 200
_WIDEST_SPAN = 100


def data_rows(table: LexborNode, is_shown: Callable[[LexborNode], bool]) -> list[Rows]:
    """The cells of each group of rows. Nothing for a table that only lays the page out."""

    def shown(parent: LexborNode, *tags: str) -> list[LexborNode]:
        return [child for child in parent.iter() if child.tag in tags and is_shown(child)]

    groups = [
        [cells for row in shown(group, "tr") if (cells := shown(row, "td", "th"))]
        for group in sorted(shown(table, *_GROUPS), key=lambda group: _GROUPS[group.tag or ""])
    ]
    rows = [row for group in groups for row in group]
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return []
    if table.attrs.get("role") in ("presentation", "none"):
        return []
    has_headings = any(cell.tag == "th" for row in rows[:2] for cell in row)
    if not has_headings and any(cell.css_first(_LAID_OUT) for row in rows for cell in row):
        return []
    return groups


def table_lines(groups: list[Rows], write: Callable[[LexborNode], str]) -> list[str]:
    """Nothing if it has a single column of text, or spans beyond reason."""
    room = _SPARE_PLACES + _PLACES_PER_CELL * sum(len(row) for rows in groups for row in rows)
    grid: list[dict[int, str]] = []
    columns: set[int] = set()
    for rows in groups:
        places: list[dict[int, str]] = [{} for _ in rows]
        for number, column, cell, down, across in _placed(rows, places):
            if (room := room - down * across) < 0:
                return []
            text = write(cell).replace("|", r"\|")
            # A cell with its row to itself is a title or a note, not a value in each column.
            is_alone = len(rows[number]) == 1 and not places[number]
            again = "" if is_alone or len(text) > _LONGEST_REPEATED else text
            for row in places[number : number + down]:
                row.update(dict.fromkeys(range(column, column + across), again))
            places[number][column] = text
            if text:
                columns.add(column)
        grid += (row for row in places if any(row.values()))
    if len(columns) < 2 or len(columns) * len(grid) > _PLACES_PER_CELL * sum(map(len, grid)):
        return []
    order = sorted(columns)
    head, *body = ([row.get(column, "") for column in order] for row in grid)
    return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(order), *body)]


def number_in(node: LexborNode, attribute: str, default: int) -> int:
    found = _NUMBER(node.attrs.get(attribute) or "")
    return int(found[1]) if found else default


def _placed(
    rows: Rows, places: list[dict[int, str]]
) -> Iterator[tuple[int, int, LexborNode, int, int]]:
    """Each cell's row, its first free column, itself, and the rows and columns that it spans."""
    for number, cells in enumerate(rows):
        column, rest = 0, len(rows) - number
        for cell in cells:
            while column in places[number]:
                column += 1
            across = min(number_in(cell, "colspan", 1) or 1, _WIDEST_SPAN)
            yield number, column, cell, min(number_in(cell, "rowspan", 1) or rest, rest), across
