"""CSV that is safe to open in a spreadsheet."""

import json
from typing import Any

from scrapy.exporters import CsvItemExporter

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class CsvExporter(CsvItemExporter):
    """Lists become JSON, and text that would run as a formula gets a leading apostrophe."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return json.dumps(value, default=vars, ensure_ascii=False)
        if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
            return f"'{value}"
        return value
