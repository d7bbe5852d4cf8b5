"""Turns text into search terms: lower case, diacritics folded, stemmed, and hashed.

A term is four bytes, a hash of the stem and its language. So a word never matches by another
language's stem ("mother" is "moth" in Danish), and the index proper holds no text. In a page's or a
phrase's packed terms, two more bytes tell the word's forms apart.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from struct import Struct
from zlib import crc32

import Stemmer

from kodybot.codai import romanian

PACKED = Struct("<IH")
LONGEST_WORD = 60

_COMMON = {
    "en": "the and of to is that with for are was this from you what which how does did",
    "ro": "și si şi în cu este pentru care din pe să sa sunt nu mai fost ce cine cum unde",
    "da": "og til af ikke er på med som jeg har fra hvad hvor hvordan også efter eller være",
    "sv": "och att är för inte på med som jag har från vad hur till av också efter eller",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}

_MARKS = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufe0f]")
_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ı": "i", "ħ": "h"}
    | {"ŧ": "t", "ŋ": "n"}
)
# Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean, which joins particles to its words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U000323af"
)
# `\w` leaves out the vowel signs of India's scripts.
_WORD = rf"(?:[a-z0-9_]++|[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])++"
_PIECES = re.compile(
    rf"""([{_UNSPACED}]+)
    | (?:(?<![^\s“‘„=|])(--?|[.$@\#])(?=[a-z]))? ({_WORD}) (\+\+|(?<=\b[a-z])\#(?!\w))?
    | (?<=\w)[?!]+(?!\S)
    | ((?!://)[-+*/<>=~!@\#%^&|?:]{{2,4}}+(?<![-=*\#~]{{4}})|(?<!\S)[+*/<>=~@\#%^&|$€£](?!\S))
    | [-=*\#~]+ | ://""",
    re.VERBOSE,
).findall
# People without these letters type "aa" or "a" for å, "oe" or "o" for ø and ö, "ae" for æ and ä.
_NORDIC_PAIRS = re.compile(r"(?<=a)[ae]+|(?<=o)e").sub
# Punctuation that is never part of a term.
_APART = b",;()[]{}\"'`\\"
_PLAIN = bytes.maketrans(_APART + bytes(range(65, 91)), b" " * len(_APART) + bytes(range(97, 123)))
# The commonest tokens after plain words, such as "e-mail" and "3.5", need none of `spellings`.
_QUOTES = b"|".join(each.encode() for each in "‘’“”„–—")
_ONLY_WORDS = re.compile(
    rb"(?:(?:%s)*+[a-z0-9]++[-./:?!]?)++(?:%s)*+" % (_QUOTES, _QUOTES)
).fullmatch
_PLAIN_WORDS = re.compile(rb"[a-z0-9]+").findall
_REMEMBERED = 120_000


def _nordic(name: str) -> Callable[[str], str]:
    stem = Stemmer.Stemmer(name, 0).stemWord
    return lambda word: stem(_NORDIC_PAIRS("", word))


_STEMMERS: dict[str, Callable[[str], str]] = {
    "en": Stemmer.Stemmer("english", 0).stemWord,
    "ro": romanian.stem,
    "da": _nordic("danish"),
    "sv": _nordic("swedish"),
}
LANGUAGES = tuple(_STEMMERS)


def spellings(text: str) -> list[list[str]]:
    """For each word: the word, folded, and then its parts.

    The parts of `__init__` and `--dry` are the plain words in them. Text that is written without
    spaces gives each pair of characters, with the first of them as its part.
    """
    found = []
    for unspaced, before, word, after, symbols in _PIECES(fold(_plain(text).decode())):
        if unspaced:
            found += [[unspaced[n : n + 2], unspaced[n]] for n in range(len(unspaced) - 1)]
            found.append([unspaced[-1]])
        elif symbols:
            found.append([symbols])
        elif len(word) > LONGEST_WORD or not word.strip("_"):
            continue
        elif before or "_" in word or (after and len(word) > 1):
            found.append([before + word + after, *filter(None, word.split("_"))])
        else:
            # "C" is not a part of "C++".
            found.append([word + after])
    return found


def words(text: str) -> list[str]:
    """Folded, but not stemmed. Parts go first, so a piece of unspaced text reads the same alone."""
    return [word for each in spellings(text) for word in each[::-1]]


class _Terms(dict[bytes, str]):
    """From a run of text without spaces to its terms. Words repeat, so this is mostly look-ups.

    A character stands for a byte, as strings are joined several times faster than bytes.
    """

    def __init__(self, language: str) -> None:
        self._stem, self._start = _STEMMERS[language], crc32(language.encode())
        # Unspaced text seldom repeats as a whole, but its characters and their pairs do.
        self._pack_again = lru_cache(_REMEMBERED // 4)(self._pack)

    def __missing__(self, token: bytes) -> str:
        if len(token) > LONGEST_WORD:
            return "".join(map(self._pack_again, words(token.decode())))
        if token.isalnum():
            packed = self._pack(token.decode())
        elif _ONLY_WORDS(token):
            packed = "".join(map(self.__getitem__, _PLAIN_WORDS(token)))
        else:
            packed = "".join(map(self._pack, words(token.decode())))
        if len(self) >= _REMEMBERED:
            self.clear()
        self[token] = packed
        return packed

    def _pack(self, word: str) -> str:
        return PACKED.pack(self.term(word), crc32(word.encode()) & 0xFFFF).decode("latin-1")

    def term(self, word: str) -> int:
        return crc32((self._stem(word) if word.isalpha() else word).encode(), self._start)


_TERMS = {language: _Terms(language) for language in LANGUAGES}


def term(word: str, language: str) -> int:
    """Of a word that is folded already."""
    return _TERMS.get(language, _TERMS["en"]).term(word)


def terms(text: str, language: str) -> bytes:
    """The terms in order, packed. A language without a stemmer is treated as English."""
    return terms_of_each([text], language)[0]


def terms_of_each(texts: list[str], language: str) -> list[bytes]:
    look_up = _TERMS.get(language, _TERMS["en"]).__getitem__
    return ["".join(map(look_up, _plain(each).split())).encode("latin-1") for each in texts]


def each_term(packed: bytes) -> Iterable[int]:
    return [found for found, _ in PACKED.iter_unpack(packed)]


def language_of(text: str, declared: str) -> str:
    """By the commonest words, as templates often declare English whatever they hold."""
    words = set(text[:1500].lower().split())
    votes = {language: len(common & words) for language, common in _COMMON_WORDS.items()}
    if re.fullmatch("[a-z]{2,3}", code := declared.partition("-")[0]):
        # A language that we have no words for gets no votes, and shares some words with ours.
        votes[code] = votes[code] + 2 if code in votes else 8
    return max(votes, key=votes.__getitem__)


def fold(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text)).lower().translate(_LETTERS)
    return unicodedata.normalize("NFC", text)


def _plain(text: str) -> bytes:
    """What can be done to a whole text at once, which leaves far fewer different tokens."""
    return text.encode(errors="replace").translate(_PLAIN).replace(b". ", b" ")
