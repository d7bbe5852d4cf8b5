"""Drops the elements that are named as boilerplate and also look like it.

A name alone is never enough: `id="login"` is as often a manual's section as a form. Nor is a name
believed of what holds the main heading, or too much of the page's weight.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kodybot.parsing import hints
from kodybot.parsing.outline import HEADINGS, Region, opens_on_click
from kodybot.parsing.selection import (
    LINK_LINE,
    LINKY,
    MOSTLY_LINKS,
    TEXT_TAGS,
    Selection,
    Span,
    any_within,
    ended_by,
)

# Weights and lengths, in characters.
_LINE_OF_PROSE, _SHORT_ARTICLE, _NOTICE, _ARTICLE = 80, 400, 1000, 1500
# Shares of the page's weight.
_TOO_MUCH, _TOO_MUCH_FOR_ONE_WORD = 0.5, 0.4
_FEW_LINES = 3
_BOXES = frozenset(("<aside", "sidebar"))
_PLACES = _BOXES | {"<footer", "<form", "footer"}
_WEAK = hints.AMBIGUOUS | {"toc"}
_ITEMS = frozenset("li dt dd tr td".split())


def drop_boilerplate(selection: Selection) -> None:
    if not (named := _named(selection)):
        return
    if (heading := selection.heading) >= 0:
        footers = named.get("<footer", ())
        selection.drop(each for each in footers if selection.length(heading, each[0]) > _NOTICE / 2)

    upto = selection.running_weight()
    if words := hints.FRAME.intersection(named):
        for word in words:
            selection.drop(_lighter(named[word], upto, max(upto[-1] * _TOO_MUCH, _NOTICE)))
        upto = selection.running_weight()

    if posts := _outermost(span for word in hints.DISCUSSION for span in named.get(word, ())):
        # The form for a reply to a blog post tells its comments from a forum's.
        enough = _SHORT_ARTICLE if "respond" in named else _ARTICLE
        if upto[-1] - _weight(posts, upto) >= min(upto[-1] * _TOO_MUCH, enough):
            selection.drop(posts)
            upto = selection.running_weight()

    for word in hints.EXTRAS.intersection(named):
        spans = _outermost(_lighter(named[word], upto, upto[-1] * _TOO_MUCH))
        if _weight(spans, upto) <= upto[-1] * _TOO_MUCH_FOR_ONE_WORD:
            selection.drop(spans)
        if word in hints.MENUS:
            selection.drop(span for span in named[word] if selection.link_share(*span) > LINK_LINE)


def _named(selection: Selection) -> dict[str, list[Span]]:
    """For each word, the elements that it names and that have a second sign."""
    page, heading, hints_of = selection.page, selection.heading, hints.hints
    candidates = [
        (region, found)
        for region in page.regions
        if (found := hints_of(region[2], region[3])) and not region[0] <= heading < region[1]
    ]
    posts = sorted(
        start
        for (start, _, tag, attributes), found in candidates
        if found & hints.DISCUSSION and tag in ("article", "div", "li") and "class" in attributes
    )
    levels = Counter(filter(HEADINGS.__contains__, page.tags))
    named: dict[str, list[Span]] = defaultdict(list)
    for region, found in candidates:
        start, end, *_ = region
        if _is_section(selection, region, found, levels):
            has_posts = found & hints.DISCUSSION and any_within(posts, start + 1, end)
            is_confirmed = has_posts or _leads_away(selection, start, end)
        elif (verdict := _by_its_kind(selection, region, found)) is not None:
            is_confirmed = verdict
        else:
            is_confirmed = _has_second_sign(selection, region, found, len(posts))
        if is_confirmed:
            for word in found:
                named[word].append((start, end))
    return named


def _is_section(
    selection: Selection, region: Region, found: frozenset[str], levels: Counter[str]
) -> bool:
    """One part of a text among others. Its name is its subject."""
    start, end, tag, attributes = region
    first = selection.page.tags[start]
    if first not in HEADINGS or tag == "header":
        return False
    is_marked = tag == "section" or (attributes.get("class") or "").startswith("sect")
    if not is_marked and levels[first] < 2:
        return False
    is_by_id = not hints.hints(tag, {**attributes, "id": None})
    is_anchor = is_by_id and (is_marked or end - start == 1)
    title = selection.page.lines[start].lower()
    return is_anchor or (hints.TWICE not in found and any(word in title for word in found))


def _leads_away(selection: Selection, start: int, end: int) -> bool:
    """Whether a section is a form or a list of links."""
    if any_within(selection.page.fields, start, end):
        return True
    most = LINKY if hints.leads_elsewhere(selection.page.lines[start]) else MOSTLY_LINKS
    return end - start > 1 and selection.link_share(start, end) > most


def _by_its_kind(selection: Selection, region: Region, found: frozenset[str]) -> bool | None:
    """Whether it goes, for the kinds of element that have a test of their own."""
    start, end, tag, attributes = region
    lines, _, tags, _, images, _ = selection.page
    if "<hidden" in found:
        return not (opens_on_click(attributes) or lines[start - 1].endswith("?"))
    if tag == "header":
        return start == 0 or (len(found) > 1 and selection.link_share(start, end) > LINKY)
    if tag == "button":
        # Unless it is the title of a folded part.
        return tags[start] not in HEADINGS and not lines[start].endswith("?")
    if tag in HEADINGS:
        return bool(hints.leads_elsewhere(lines[start]))
    if tags[start] == "pre" or (tag in ("aside", "footer") and hints.is_note(attributes)):
        return False
    if tag in ("footer", "figcaption") and _is_source_of_quote(selection, start, end):
        return False
    if not found & hints.CAPTIONS:
        return None
    if hints.is_numbered(lines[start]):
        return False
    if any_within(images, start, end):
        return True
    is_of_media = (
        len(found) > 1 or tag == "figcaption" or any_within(images, start - _FEW_LINES, end)
    )
    return is_of_media and not any_within(selection.references, start - 1, end + 1)


def _has_second_sign(
    selection: Selection, region: Region, found: frozenset[str], posts: int
) -> bool:
    start, end, tag, _ = region
    lines, _, _, _, images, fields = selection.page
    is_twice = hints.TWICE in found
    is_weak = not is_twice and (selection.is_light or found <= _WEAK)
    if selection.link_share(start, end) > (MOSTLY_LINKS if is_weak else LINKY):
        return is_twice or not (tag in _ITEMS or hints.is_code(lines[start]))
    if any_within(fields, start, end):
        return True
    if found & hints.DISCUSSION and tag != "p":
        return is_twice or end - start > (1 if posts > 1 else _FEW_LINES)
    if any_within(selection.references, start, end) and not found & hints.MENUS:
        return False
    is_box = found <= _BOXES and _is_prose(selection, start, end)
    if is_box and selection.length(start, end) > _SHORT_ARTICLE:
        return False
    if any(map(hints.reads_as_boilerplate, lines[start : min(end, start + _FEW_LINES)])):
        return True
    if is_box:
        return False
    if is_twice or len(found - hints.AMBIGUOUS) > 1 or any_within(images, start + 1, end):
        return True
    return bool(found & _PLACES) and tag not in TEXT_TAGS


def _is_prose(selection: Selection, start: int, end: int) -> bool:
    """As a book's boxes are, and a site's side columns are not."""
    if start <= selection.heading:
        return False
    is_sentence = selection.page.lines[end - 1].endswith((".", "!", "。"))
    return is_sentence or selection.length(start, end) > (end - start) * _LINE_OF_PROSE


def _is_source_of_quote(selection: Selection, start: int, end: int) -> bool:
    """It ends a quote, or follows one."""
    page = selection.page
    last = (ended_by(page, line) for line in (start, end))
    near = (region for index in last for region in page.regions[max(index - 2, 0) : index])
    return end - start == 1 and any(
        tag == "blockquote" and start <= stop <= end for _, stop, tag, _ in near
    )


def _weight(spans: list[Span], upto: list[float]) -> float:
    return sum(upto[end] - upto[start] for start, end in spans)


def _lighter(spans: list[Span], upto: list[float], most: float) -> list[Span]:
    return [(start, end) for start, end in spans if upto[end] - upto[start] <= most]


def _outermost(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not found or start >= found[-1][1]:
            found.append((start, end))
    return found
