"""Finds the facts in a text or on a page."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.main_part import content_of
from kodybot.parsing.sentences import sentences
from kodybot.parsing.text import lines
from spiders.todas.fact_check.facts import Fact
from spiders.todas.fact_check.making import is_heading, materials, origins
from spiders.todas.fact_check.quantities import labels, quantities

MOST_FACTS, MOST_CHARACTERS = 2000, 500_000

_LONGEST_SENTENCE, _LONGEST_HEADING, _LONGEST_VALUE = 500, 40, 120


def facts_on(page: Document) -> list[Fact]:
    content = content_of(page)
    for table in content.css("table:not(table table)"):
        _mark_cells(table)
    return facts_in(lines(content))


def facts_in(blocks: Iterable[str]) -> list[Fact]:
    facts: list[Fact] = []
    read = 0
    for sentence in _sentences(blocks):
        facts += (*quantities(sentence), *materials(sentence), *origins(sentence))
        if len(facts) >= MOST_FACTS or (read := read + len(sentence)) > MOST_CHARACTERS:
            break
    return facts


def _sentences(blocks: Iterable[str]) -> Iterator[str]:
    """A label that stands alone, as in a definition list, is joined to the line after it."""
    heading = ""
    for block in filter(None, map(squeeze, blocks)):
        if _is_label(block):
            heading = f"{block.rstrip(':')}: "
            continue
        block, heading = (heading if len(block) <= _LONGEST_VALUE else "") + block, ""
        for sentence in sentences(block):
            if len(sentence) <= _LONGEST_SENTENCE:
                yield sentence
            else:
                yield from textwrap.wrap(sentence[:MOST_CHARACTERS], _LONGEST_SENTENCE)


def _is_label(text: str) -> bool:
    if len(text) > _LONGEST_HEADING or re.search(r"\d|: \w|\.$", text):
        return False
    names_a_fact = is_heading(text) or any(
        labels(dimension).find(text) for dimension in ("length", "mass", "volume")
    )
    return (names_a_fact or "(" in text) and not [*materials(text), *origins(text)]


def _mark_cells(table: LexborNode) -> None:
    """Keeps numbers apart. Where the labels head the columns, each cell gets its own."""
    rows = [row.css("th, td") for row in table.css("tr")]
    for left, right in (pair for row in rows for pair in pairwise(row)):
        # Or "Model 2" and "450 g" would read as 2 450 g.
        if "".join(lines(left))[-1:].isdigit() and "".join(lines(right))[:1].isdigit():
            right.insert_before(";")
    headings = [" ".join(lines(cell)) for cell in rows[0]] if rows else []
    if not any(map(_is_label, headings[1:])) or any(re.search(r"\d", h) for h in headings):
        return
    for row in rows[1:]:
        for heading, cell in zip(headings, row, strict=False):
            cell.insert_before(f"{heading}: " if cell.mem_id == row[0].mem_id else f"; {heading}: ")
