"""The part of a page that a fragment points to, such as one release in a changelog."""

from kodybot.parsing.document import Document
from kodybot.parsing.outline import outline

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def section_at(page: Document, fragment: str) -> str:
    """The element with that id; for a heading, all up to the next of its rank."""
    if not (fragment and page.tree.body):
        return ""
    text = outline(page.tree.body)
    for start, end, _, attributes in text.regions:
        if attributes.get("id") == fragment:
            if end == start + 1 and (rank := text.tags[start]) in _HEADINGS:
                ranks = _HEADINGS[: _HEADINGS.index(rank) + 1]
                while end < len(text.lines) and text.tags[end] not in ranks:
                    end += 1
            return "\n".join(text.lines[start:end])
    return ""
