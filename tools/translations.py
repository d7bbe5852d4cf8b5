"""Brings the gettext catalogues up to date with the source, and lists what is left to translate.

    python -m tools.translations [DOMAIN LANGUAGE]

With a domain and a language, it starts a new catalogue.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from kodybot.reports.guides import guides
from kodybot.utils.phrases import DOMAIN
from tools import phrases

PACKAGE = Path(__file__).parents[1] / "kodybot"
SOURCES = {
    "server": ["server/**", "operations/notice_input"],
    "alerts": ["operations/alerts/*"],
    "reports": ["reports/*", "reports/templates/*"],
}
"""For each domain: patterns for its .py and .html files."""

_HEADER = dict(
    header_comment="# kodybot's texts. Correct any msgstr, and keep its %(names)s as they are.",
    last_translator="A language model",
    language_team="none",
    msgid_bugs_address="none",
    project="kodybot",
    version="",
    fuzzy=False,
)


def in_source(domain: str) -> Catalog:
    if domain == DOMAIN:
        return _of((template, None) for template in phrases.templates())
    kinds = {".py": "python", ".html": "jinja2.ext:babel_extract"}
    methods = [(each + end, kind) for each in SOURCES[domain] for end, kind in kinds.items()]
    options = {"**.html": {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}}
    found = extract_from_dir(PACKAGE, methods, options)
    messages = [(message, context) for _, _, message, _, context in found]
    if domain == "reports":
        texts = (text for guide in guides().values() for text in guide.values())
        messages += ((text, None) for text in texts if isinstance(text, str))
    return _of(messages)


def _of(messages: Iterable[tuple[Any, str | None]]) -> Catalog:
    catalogue = Catalog()
    for message, context in messages:
        catalogue.add(message, context=context)
    return catalogue


def updated(path: Path) -> Catalog:
    with path.open("rb") as file:
        catalogue = read_po(file, path.parts[-3])
    catalogue.update(in_source(path.stem), no_fuzzy_matching=True, update_creation_date=False)
    return catalogue


def faults(catalogue: Catalog) -> list[str]:
    """Messages without a translation, or with other placeholders in it."""
    return [
        str(each.id)
        for each in catalogue
        if each.id and (each.fuzzy or not all(each.string or [""]) or each.check(catalogue))
    ]


def paths() -> list[Path]:
    return sorted(PACKAGE.glob("locale/*/LC_MESSAGES/*.po"))


if __name__ == "__main__":
    if sys.argv[1:]:
        domain, language = sys.argv[1:]
        (folder := PACKAGE / "locale" / language / "LC_MESSAGES").mkdir(parents=True, exist_ok=True)
        with (folder / f"{domain}.po").open("xb") as file:
            write_po(file, Catalog(language, **_HEADER))
    for path in paths():
        catalogue = updated(path)
        with path.open("wb") as file:
            write_po(file, catalogue, width=100, ignore_obsolete=True)
        for fault in faults(catalogue):
            print(f"{path.relative_to(PACKAGE)}: {fault}")
