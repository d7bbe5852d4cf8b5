"""Tells whether English is left in a Swedish or Danish text."""

import re

_THEIRS = re.compile(r"[“”][^“”]*”|https?://\S+|\S*/\S+")
# None of these is a word in Swedish or Danish.
_WORDS = re.compile(
    r"(?<![\w.-])(?:the|it|its|is|was|and|or|but|not|no|of|in(?! [A-Zv]|\W|$)|on|with|has|from|"
    r"this|that|page|pages|store|price|answered|error|found|days|new|fix|since)(?![\w-])",
    re.IGNORECASE,
)


def english_in(text):
    """Quotations and addresses are the site's own."""
    return _WORDS.findall(_THEIRS.sub(" ", text))
