"""CSV that is safe to open in a spreadsheet."""

import json
from dataclasses import is_dataclass
from typing import Any

from scrapy.exporters import CsvItemExporter

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class CsvExporter(CsvItemExporter):
    """Lists and objects become JSON. Text that would run as a formula gets an apostrophe first."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return as_cell(value)


def as_cell(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return as_text(value)
    if isinstance(value, list | dict) or is_dataclass(value):
        return json.dumps(value, default=vars, ensure_ascii=False)
    return value


def as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
