"""Texts in other languages, from the catalogues in kodybot/locale/LANGUAGE/LC_MESSAGES/DOMAIN.po.

They are read as they are, so a correction needs no compiling.
"""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from typing import TYPE_CHECKING

from kodybot.errors import Failure

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

ENGLISH = "en"
"""The language of the source."""

_PLACEHOLDER = re.compile(r"%\(\w+\)[sd]")


def N_(message: str) -> str:
    """Marks a message for the catalogue, where it is translated later."""
    return message


@cache
def languages(domain: str) -> tuple[str, ...]:
    names = sorted(each.name for each in (files("kodybot") / "locale").iterdir())
    return (ENGLISH, *(name for name in names if _file(domain, name).is_file()))


@cache
def translations(domain: str, language: str) -> NullTranslations:
    """For one of `languages`. A message that is missing or marked fuzzy stays in English."""
    if language == ENGLISH:
        return NullTranslations()
    from babel.messages.mofile import write_mo

    write_mo(compiled := BytesIO(), catalogue(domain, language))
    return GNUTranslations(BytesIO(compiled.getvalue()))


def catalogue(domain: str, language: str) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    path = _file(domain, language)
    try:
        read = read_po(path.read_text("utf-8-sig").split("\n"), language, abort_invalid=True)
    except UnicodeDecodeError:
        raise Failure(f"{path} is not UTF-8. Save it as that.") from None
    except PoFileError as error:
        raise Failure(f"{path}, line {error.lineno + 1}: this is not valid gettext.") from None
    for message in read:
        if message.id and not message.fuzzy and not _can_be_filled(message):
            rule = "Keep each %(name)s as it is in the msgid, and write a percent sign as %%"
            raise Failure(f"{path}, line {message.lineno}: {rule}.")
    return read


def _can_be_filled(message: "Message") -> bool:
    names = set(_PLACEHOLDER.findall(str(message.id)))
    forms = message.string if isinstance(message.string, tuple | list) else [message.string]
    return all(
        names.issuperset(_PLACEHOLDER.findall(form)) and "%" not in _PLACEHOLDER.sub("", form)
        for form in (each.replace("%%", "") for each in forms if each)
    )


def _file(domain: str, language: str) -> Traversable:
    return files("kodybot") / "locale" / language / "LC_MESSAGES" / f"{domain}.po"
