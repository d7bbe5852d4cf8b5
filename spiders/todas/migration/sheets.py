"""CSV files that appear whole or not at all, each small enough for Shopify."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

MOST_BYTES = 15_000_000

# The apostrophe ends up in the shop, so "-20 % mug" and -3, which call nothing, get none.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\w %.,°/-]*\Z)").match


class Sheet:
    """NAME.csv, and NAME-2.csv and so on when it is full. Rows added together stay together."""

    def __init__(self, folder: Path, name: str, columns: Sequence[str]) -> None:
        self._folder, self._name, self._columns = folder, name, columns
        self._header = _encode([columns])
        self._parts = self._size = 0
        self._open_next()

    def add(self, rows: Iterable[Mapping[str, str]]) -> list[str]:
        """Returns the cells that had to be escaped."""
        table = [[row.get(column, "") for column in self._columns] for row in rows]
        escaped = [cell for row in table for cell in row if cell and _FORMULA(cell)]
        if escaped:
            table = [[f"'{cell}" if _FORMULA(cell) else cell for cell in row] for row in table]
        data = _encode(table)
        if self._size + len(data) > MOST_BYTES and self._size > len(self._header):
            self.close()
            self._open_next()
        self._size += self._file.write(data)
        return escaped

    def close(self) -> None:
        self._file.close()

    def publish(self) -> list[Path]:
        """Replaces an earlier run's files."""
        self.close()
        paths = [self._draft(part).replace(self._path(part)) for part in range(1, self._parts + 1)]
        while (stale := self._path(self._parts + 1)).exists():
            stale.unlink()
            self._parts += 1
        return paths

    def _open_next(self) -> None:
        self._parts += 1
        self._file = self._draft(self._parts).open("wb")
        self._size = self._file.write(self._header)

    def _path(self, part: int) -> Path:
        return self._folder / f"{self._name}{f'-{part}' if part > 1 else ''}.csv"

    def _draft(self, part: int) -> Path:
        return self._folder / f".{self._path(part).name}.draft"


def _encode(table: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerows(table)
    return text.getvalue().encode("utf-8", "replace")
