"""Finds the facts in a text or on a page."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.main_part import content_of
from kodybot.parsing.outline import HEADINGS
from kodybot.parsing.sentences import sentences
from kodybot.parsing.text import lines, one_line
from spiders.todas.fact_check.facts import Fact
from spiders.todas.fact_check.making import is_heading, materials, origins
from spiders.todas.fact_check.packaging import (
    NO_HEADING,
    Section,
    names_package,
    opens_on_package,
    whose,
)
from spiders.todas.fact_check.quantities import labels, quantities

MOST_FACTS, MOST_CHARACTERS = 2000, 500_000

_LONGEST_SENTENCE, _LONGEST_HEADING, _LONGEST_VALUE = 500, 40, 120
_NEW_LINE, _END = "\ufdd0", "\ufdd1"
_HEADINGS = ", ".join(HEADINGS)
_TITLES = f"{_HEADINGS}, summary, caption, legend, dt, th, button, strong, b"
_MOST_PACKAGES = 20
_MEASURES = re.compile(r"(?i)mått|mål\b|dimension|measure|size|storlek|maße").search


def facts_on(page: Document) -> list[Fact]:
    content = content_of(page)
    for table in content.css("table:not(table table)"):
        _mark_cells(table)
    _mark_titles(content)
    return facts_in(part for line in lines(content) for part in line.split(_NEW_LINE))


def facts_in(blocks: Iterable[str]) -> list[Fact]:
    facts: list[Fact] = []
    read = 0
    for sentence, packaged in _sentences(blocks):
        is_wrapping = packaged or opens_on_package(sentence)
        facts += quantities(sentence, packaged)
        facts += (replace(each, packaged=is_wrapping) for each in materials(sentence))
        facts += origins(sentence)
        if len(facts) >= MOST_FACTS or (read := read + len(sentence)) > MOST_CHARACTERS:
            break
    return facts


def _sentences(blocks: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it stands under a title about the package.

    A label that stands alone, as in a definition list, is joined to the line after it.
    """
    heading, section = "", Section()
    for marked in filter(None, map(squeeze, blocks)):
        if marked == _END:
            section.close()
            continue
        level, block = _heading_in(marked)
        is_label = _is_label(block)
        # A label and its value are a row of the section that they stand in.
        is_row = (
            heading or labels("mass").find(block) or (section and (is_label or _MEASURES(block)))
        )
        if level or (_is_title(block) and (not is_row or whose(block)[0] is False)):
            section.meet(block, level or NO_HEADING)
        if is_label:
            heading = f"{block.rstrip(':')}: "
            continue
        block, heading = (heading if len(block) <= _LONGEST_VALUE else "") + block, ""
        for sentence in sentences(block):
            if len(sentence) <= _LONGEST_SENTENCE:
                yield sentence, bool(section)
            else:
                parts = textwrap.wrap(sentence[:MOST_CHARACTERS], _LONGEST_SENTENCE)
                yield from ((part, bool(section)) for part in parts)


def _heading_in(line: str) -> tuple[int, str]:
    """Its level as Markdown writes it, or 0, and the rest."""
    marks, _, rest = line.partition(" ")
    return (len(marks), rest) if re.fullmatch("#{1,6}", marks) else (0, line)


def _is_title(text: str) -> bool:
    """Such as "Package 1 of 2", but not "Colour: blue"."""
    return len(text) <= _LONGEST_HEADING and not (
        re.search(r": \w|\.$", text) or [*quantities(text)]
    )


def _mark_titles(content: LexborNode) -> None:
    """Gives headings their levels, and ends a title about the package where its container does."""
    named = ((node, one_line(node)) for node in content.css(_TITLES))
    on_package = (each for each in named if _is_title(each[1]) and names_package(each[1]))
    for box, title in list(islice(on_package, _MOST_PACKAGES)):
        while box.parent and one_line(box) == title:
            box = box.parent
        if box.parent:
            box.insert_after(f"{_NEW_LINE}{_END}{_NEW_LINE}")
    for node in reversed(content.css(_HEADINGS)):
        marks, title = "#" * int((node.tag or "h1")[1]), one_line(node)
        node.replace_with(f"{_NEW_LINE}{marks} {title}{_NEW_LINE}" if title else "")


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
    headings = [one_line(cell) for cell in rows[0]] if rows else []
    if any(re.search(r"\d", heading) for heading in headings):
        return
    if not any(map(_is_label, headings[1:])):
        if len(headings) > 2 and any(map(names_package, headings[1:])):
            _mark_owners(headings, rows)
        return
    for row in rows[1:]:
        for heading, cell in zip(headings, row, strict=False):
            cell.insert_before(f"{heading}: " if cell.mem_id == row[0].mem_id else f"; {heading}: ")


def _mark_owners(headings: list[str], rows: list[list[LexborNode]]) -> None:
    """Where the product and its package stand side by side, each cell becomes a line."""
    for first, *cells in filter(None, rows[1:]):
        label = one_line(first)
        for heading, cell in zip(headings[1:], cells, strict=False):
            cell.insert_before(f"{_NEW_LINE}{label}, {heading}: ")
    for cell in (*rows[0], *(row[0] for row in rows[1:] if row)):
        cell.replace_with("")
