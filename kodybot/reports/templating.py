"""The one Jinja set-up. Whatever is put in an HTML template is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape


def templates(package: str, folder: str = "templates", **options: Any) -> Environment:
    return Environment(
        loader=PackageLoader(package, folder),
        autoescape=select_autoescape(disabled_extensions=["md"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
