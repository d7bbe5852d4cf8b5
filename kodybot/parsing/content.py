"""Which lines of a page are its content. Each step needs two signs before it drops anything.

1. Elements go that are named as boilerplate and look like it.
2. The page is narrowed to the element that holds its weight, until something beside that element
   belongs with it.
3. Links go that stand in a list of their own, apart from the text, unless the page is such a list.
4. A block goes that repeats the one just before it, as layouts for two screen sizes do.

A short page stops after the first step: it has too little to weigh.
"""

from collections.abc import Iterator
from itertools import compress, count, groupby

from kodybot.parsing.boilerplate import drop_boilerplate
from kodybot.parsing.hints import is_code, leads_elsewhere, reads_as_boilerplate
from kodybot.parsing.outline import HEADINGS, Outline, Region
from kodybot.parsing.selection import (
    LINK_LINE,
    LINKY,
    MOSTLY_LINKS,
    REFERENCE_TAGS,
    TEXT_TAGS,
    Selection,
    any_within,
    ended_by,
)

# Lengths and weights, in characters.
_ONE_WORD, _FEW_WORDS, _TITLE, _SENTENCE = 2, 15, 40, 80
_PARAGRAPH, _SHORT_PAGE, _STORY = 200, 500, 1000
# Shares of the page's weight.
_IN_ARTICLE, _IN_OWN_PARAGRAPHS, _NEARLY_ALL = 0.4, 0.7, 0.82
# Shares of text that is in links.
_LINK_PAGE = 0.4
_LONGEST_TWIN, _FEW_IMAGES = 200, 10

_PARAGRAPHS = frozenset("p ul ol blockquote dl pre".split())


def content(page: Outline) -> bytearray:
    """For each line, whether it is content."""
    selection = Selection(page)
    drop_boilerplate(selection)
    if sum(compress(selection.lengths, selection.kept)) >= _SHORT_PAGE:
        _narrow(selection)
        _drop_links(selection)
        _drop_twins(selection)
    return selection.kept


def _narrow(selection: Selection) -> None:
    upto = selection.running_weight()
    way = _way_to_core(selection, upto)
    if way and selection.link_share(*way[-1][0][:2]) > MOSTLY_LINKS:
        # A long table of contents can outweigh a short page.
        return
    for core, siblings in way:
        beside = [each for each in siblings if each is not core and upto[each[1]] > upto[each[0]]]
        if any(_is_more_of(selection, region, core) for region in beside):
            return
        selection.drop(each[:2] for each in beside if not _may_stay(selection, each, core, upto))


def _way_to_core(selection: Selection, upto: list[float]) -> list[tuple[Region, list[Region]]]:
    """Each element down to the one that holds the page's text, with its siblings.

    That is the article around the main heading, or the innermost element with nearly all of the
    weight, or the first with most of it in paragraphs of its own.
    """
    page, total = selection.page, upto[-1]
    way: list[tuple[Region, list[Region]]] = []
    depth, index, start, end = 0, len(page.regions), 0, len(page.lines)
    while True:
        children = list(_children(page, index, start, end))
        weights = [upto[child[1]] - upto[child[0]] for _, child in children]
        is_own = [_is_paragraph(child) for _, child in children]
        if sum(compress(weights, is_own)) > max(total * _IN_OWN_PARAGRAPHS, _STORY):
            return way
        heaviest = weights.index(weight := max(weights))
        if is_own[heaviest] or weight <= total * _IN_ARTICLE:
            return way[:depth]
        index, core = children[heaviest]
        start, end, tag, attributes = core
        way.append((core, [child for _, child in children]))
        if attributes.get("itemprop") == "articleBody":
            return way
        if tag == "article" and start <= selection.heading < end:
            total = weight
        if weight > total * _NEARLY_ALL:
            depth = len(way)


def _children(page: Outline, index: int, start: int, end: int) -> Iterator[tuple[int, Region]]:
    """The elements and loose lines right inside a region, last first, each with its index."""
    index -= 1
    while end > start:
        if index >= 0 and (region := page.regions[index])[1] == end and region[0] >= start:
            yield index, region
            end = region[0]
            index = ended_by(page, end) - 1
        else:
            yield -1, (end - 1, end, page.tags[end - 1], {})
            end -= 1


def _is_paragraph(region: Region) -> bool:
    return region[1] - region[0] < 2 or region[2] in _PARAGRAPHS


def _is_more_of(selection: Selection, region: Region, core: Region) -> bool:
    """Whether an element continues the text in its heavy sibling, however little it weighs."""
    start, end, tag, attributes = region
    if "pre" in selection.page.tags[start:end]:
        return True
    if selection.link_share(start, end) > LINKY:
        return False
    if any_within(selection.references, start, end):
        return True
    level, core_level = selection.page.tags[start], selection.page.tags[core[0]]
    if level in HEADINGS and core_level in HEADINGS:
        is_peer = level == core_level and end - start > 1
        if is_peer or (start < core[0] and level < core_level):
            return True
    length, names = selection.length(start, end), attributes.get("class")
    if (tag, names) == (core[2], core[3].get("class")) and (names or tag != "div"):
        return length > _SENTENCE or tag != "div" or end - start > 1
    return tag in TEXT_TAGS and tag not in HEADINGS and length > _TITLE


def _may_stay(selection: Selection, region: Region, core: Region, upto: list[float]) -> bool:
    """Whether there is nothing against an element but that it stands beside the heavy one."""
    start, end, tag, _ = region
    page, heading = selection.page, selection.heading
    is_sparse = selection.is_light and len(page.images) < _FEW_IMAGES
    is_reference = is_sparse or any_within(selection.references, *core[:2])
    if start < core[0] and 0 <= heading < end and upto[end] - upto[start] > _PARAGRAPH:
        # An introduction, or the question above its answers.
        return True
    if start <= heading < end:
        # A story's headline and byline are told apart from its text.
        return is_reference
    if any_within(page.fields, start, end) or reads_as_boilerplate(page.lines[start]):
        return False
    if tag in TEXT_TAGS or tag == "details" or (end - start == 1 and is_code(page.lines[start])):
        return True
    if is_reference:
        return selection.link_share(start, end) <= MOSTLY_LINKS
    if page.linked[start] > selection.lengths[start] * LINK_LINE:
        # A teaser.
        return False
    is_under_heading = start not in (0, core[1]) and page.tags[start - 1] in HEADINGS
    is_under_heading = is_under_heading and start - 1 != heading
    is_plain = selection.kept.find(0, start, end) < 0 and not any_within(page.images, start, end)
    return (
        (page.tags[start] in TEXT_TAGS or is_under_heading)
        and selection.link_share(start, end) <= LINKY
        and (is_plain or tag == "section")
    )


def _drop_links(selection: Selection) -> None:
    lines, linked, tags, *_ = selection.page
    kept, lengths = selection.kept, selection.lengths
    if not 0 < sum(compress(linked, kept)) < sum(compress(lengths, kept)) * _LINK_PAGE:
        return
    numbers = list(compress(count(), kept))
    links = {
        line
        for line in compress(numbers, compress(linked, kept))
        if lengths[line] - linked[line] < min(lengths[line] * (1 - MOSTLY_LINKS), _FEW_WORDS)
        and tags[line] not in REFERENCE_TAGS
        and not is_code(lines[line])
        and not (lines[line][-1] == "." and lengths[line] - linked[line] > _ONE_WORD)
    }
    text = [line for line in numbers if line not in links and tags[line] not in HEADINGS]
    if not text:
        return
    for is_links, group in groupby(numbers, links.__contains__):
        if is_links:
            _judge_links(selection, list(group), text[0], text[-1])
    # A heading over nothing.
    if tags[line := kept.rfind(1)] in HEADINGS:
        kept[line] = 0


def _judge_links(selection: Selection, run: list[int], first: int, last: int) -> None:
    """Drops a run of links, unless it is part of the text between `first` and `last`."""
    lines, _, tags, *_ = selection.page
    kept, before, after = selection.kept, run[0] - 1, run[-1] + 1
    intro = lines[before] if before >= 0 and kept[before] else ""
    tag = tags[run[0]]
    neighbours = (tags[line] for line in (before, after) if 0 <= line < len(tags) and kept[line])
    if tag == "li" and "li" in neighbours:
        return
    if len(intro) < _TITLE and leads_elsewhere(intro) and not intro.endswith("."):
        selection.drop([(before, after)])
    elif not intro.endswith(":") and (
        not first < run[0] < last
        or tag not in TEXT_TAGS
        or leads_elsewhere(lines[run[0]])
        or (len(run) > 1 and tags[before] not in HEADINGS)
    ):
        selection.drop(
            (line, line + 1) for line in run if tags[line] not in HEADINGS or line > last
        )


def _drop_twins(selection: Selection) -> None:
    lines, _, tags, regions, *_ = selection.page
    for start, end, tag, _ in regions:
        if (
            (twin := 2 * start - end) >= 0
            and lines[twin] == lines[start]
            and selection.kept[twin]
            and tag not in TEXT_TAGS
            and tags[start] not in REFERENCE_TAGS
            and end - start < _LONGEST_TWIN
            and selection.length(start, end) > _SENTENCE
            and lines[twin:start] == lines[start:end]
        ):
            selection.drop([(start, end)])
