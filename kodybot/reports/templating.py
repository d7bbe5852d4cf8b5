"""The one Jinja set-up. Whatever is put in an HTML template is escaped."""

from gettext import NullTranslations
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape


def templates(
    package: str,
    folder: str = "templates",
    translations: NullTranslations | None = None,
    **options: Any,
) -> Environment:
    """Its templates may use `_()` and `{% trans %}`."""
    environment = Environment(
        loader=PackageLoader(package, folder),
        autoescape=select_autoescape(disabled_extensions=["md"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
        **options,
    )
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_translations(  # type: ignore[attr-defined]
        translations or NullTranslations(), newstyle=True
    )
    return environment
