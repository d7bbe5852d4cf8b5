"""One line of Markdown from pieces of styled text. A page's own characters never become markup."""

import re
import unicodedata
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kodybot.parsing.outline import WITHIN_WORDS

CODE = "`"

_SYNTAX = re.compile(r"[\\`*\[\]]|<(?=[a-zA-Z/!?])|&(?=#?\w{1,32};)|~~+|_+")
_BLOCK_START = re.compile(r"^(?=#{1,6}(?: |$)|[>|]|[-+](?: |$)|[-=:][-=:| ]*$)")
_NUMBERED = re.compile(r"^(\d{1,9})(?=[.)](?: |$))")
# Stands beside the marks of struck text, which need a space or a stop there to be read as marks.
_GAP = "\0"
_NEEDLESS_GAP = re.compile(r"(?<=\()\0|\0(?=[.,;:?)])")
_TICKS = re.compile("`+")


class Style(NamedTuple):
    mark: str = ""
    """What goes around emphasis or code."""
    link: str = ""
    is_struck: bool = False


class Piece(NamedTuple):
    text: str
    style: Style


_PLAIN = Style()
_IS_STRUCK, _LINK, _STYLE = map(attrgetter, ("style.is_struck", "style.link", "style"))


def inline(pieces: list[Piece]) -> str:
    if all(piece.style == _PLAIN for piece in pieces):
        text = WITHIN_WORDS.sub("", "".join(piece.text for piece in pieces))
        return " ".join(_SYNTAX.sub(_escaped, text).split())
    written: list[str] = []
    for is_struck, group in groupby(_merged(_emphasised(_merged(pieces))), _IS_STRUCK):
        text = _links(list(group), is_struck)
        if is_struck and text.strip():
            text = _around(text, f"{_GAP}~~", text.strip(), f"~~{_GAP}")
        written.append(text)
    line = "".join(written)
    if _GAP in line:
        line = _NEEDLESS_GAP.sub("", line).replace(_GAP, " ")
    return " ".join(line.split())


def paragraph_line(line: str) -> str:
    """A line that will not be taken for a heading, a list, a quote or a rule."""
    return _NUMBERED.sub(r"\1\\", _BLOCK_START.sub(r"\\", line))


def ticks_for(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(ticks) + 1 for ticks in _TICKS.findall(code))])


def _merged(pieces: list[Piece]) -> list[Piece]:
    merged = (
        Piece(WITHIN_WORDS.sub("", "".join(piece.text for piece in group)), style)
        for style, group in groupby(pieces, _STYLE)
    )
    return [piece for piece in merged if piece.text]


def _emphasised(pieces: list[Piece]) -> list[Piece]:
    """Markdown cannot mark emphasis that touches a word or other emphasis, so that goes."""
    found = pieces.copy()
    for number, (text, style) in enumerate(pieces):
        if style.mark and style.mark != CODE:
            before, after = found[max(number - 1, 0) : number], found[number + 1 : number + 2]
            if any(_touches(text[0], each.text[-1], each.style) for each in before) or any(
                _touches(text[-1], each.text[0], each.style) for each in after
            ):
                found[number] = Piece(text, style._replace(mark=""))
    return found


def _touches(edge: str, beside: str, style: Style) -> bool:
    if edge.isspace() or beside.isspace():
        return False
    return "*" in style.mark or unicodedata.category(beside)[0] != "P"


def _links(pieces: list[Piece], is_struck: bool) -> str:
    written = [""]
    for link, group in groupby(pieces, _LINK):
        text = "".join(_marked(piece, is_struck) for piece in group)
        if link and text.strip():
            if written[-1].endswith("!") and not text[0].isspace():
                written[-1] = written[-1][:-1] + r"\!"
            text = _around(text, "[", text.strip(), f"]({link})")
        written.append(text)
    return "".join(written)


def _marked(piece: Piece, is_struck: bool) -> str:
    text, mark = piece.text, piece.style.mark
    if not (words := text.strip()):
        return text
    if mark == CODE:
        ticks, padding = ticks_for(words, 1), " " * ("`" in words)
        return _around(text, ticks + padding, words, padding + ticks)
    words = _SYNTAX.sub(_escaped, words)
    if is_struck:
        words = re.sub(r"^~|(?<!\\)~$", r"\\~", words)
    return _around(text, mark, words, mark)


def _around(text: str, opening: str, words: str, closing: str) -> str:
    """The text's own white space stays outside of the marks."""
    return " " * text[0].isspace() + opening + words + closing + " " * text[-1].isspace()


def _escaped(found: re.Match[str]) -> str:
    text, (start, end) = found.string, found.span()
    if found[0][0] == "_" and text[start - 1 : start].isalnum() and text[end : end + 1].isalnum():
        return found[0]
    return "".join(f"\\{character}" for character in found[0])
