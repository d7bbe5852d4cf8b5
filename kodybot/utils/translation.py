"""Texts in other languages, from the catalogues in kodybot/locale/LANGUAGE/LC_MESSAGES/DOMAIN.po.

They are read as they are, so a correction needs no compiling.
"""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO

ENGLISH = "en"
"""The language of the source."""


def N_(message: str) -> str:
    """Marks a message for the catalogue, where it is translated later."""
    return message


@cache
def languages(domain: str) -> tuple[str, ...]:
    names = sorted(each.name for each in (files("kodybot") / "locale").iterdir())
    return (ENGLISH, *(name for name in names if _catalogue(domain, name).is_file()))


@cache
def translations(domain: str, language: str) -> NullTranslations:
    """For one of `languages`. A message that is missing or marked fuzzy stays in English."""
    if language == ENGLISH:
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    text, compiled = _catalogue(domain, language).read_text("utf-8-sig"), BytesIO()
    write_mo(compiled, read_po(text.split("\n"), language, abort_invalid=True))
    return GNUTranslations(BytesIO(compiled.getvalue()))


def _catalogue(domain: str, language: str) -> Traversable:
    return files("kodybot") / "locale" / language / "LC_MESSAGES" / f"{domain}.po"
