"""Turns text into search terms: lower case, diacritics folded, then stemmed."""

import re
import unicodedata
from collections import Counter

import Stemmer

LANGUAGES = {"en": "english", "ro": "romanian", "da": "danish", "sv": "swedish"}

_COMMON = {
    "en": "the and of to is that with for are was this from you what which how does did",
    "ro": "și si şi în cu este pentru care din pe să sa sunt nu mai fost ce cine cum unde",
    "da": "og til af ikke er på med som jeg har fra hvad hvor hvordan også efter eller være",
    "sv": "och att är för inte på med som jag har från vad hur till av också efter eller",
}
_LANGUAGES_OF = {
    word: [language for language, words in _COMMON.items() if word in words.split()]
    for word in " ".join(_COMMON.values()).split()
}
_WORDS = re.compile(r"[^\W_]+").findall
_MARKS = re.compile(r"[\u0300-\u036f\u00ad]")
_LETTERS = str.maketrans({"æ": "ae", "ø": "o", "đ": "d", "ł": "l"})
# People without these letters type "aa" or "a" for å, "oe" or "o" for ø and ö, "ae" for æ and ä.
_NORDIC_PAIRS = re.compile(r"(?<=a)[ae]+|(?<=o)e")
_LONGEST_WORD = 60
_REMEMBERED = 60_000


class _Terms(dict[str, str]):
    """From a run of text without spaces to its terms. Words repeat, so this is mostly look-ups."""

    def __init__(self, language: str) -> None:
        self._stemmer = Stemmer.Stemmer(LANGUAGES[language], 0)
        self._nordic = language in ("da", "sv")

    def __missing__(self, token: str) -> str:
        text = token.casefold()
        if not text.isascii():
            text = _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS).lower()
        if self._nordic:
            text = _NORDIC_PAIRS.sub("", text)
        words = [word for word in _WORDS(text) if len(word) <= _LONGEST_WORD]
        terms = " ".join(self._stemmer.stemWords(words))
        if len(token) <= _LONGEST_WORD:
            if len(self) >= _REMEMBERED:
                self.clear()
            self[token] = terms
        return terms


_TERMS = {language: _Terms(language) for language in LANGUAGES}


def terms(text: str, language: str) -> str:
    """The terms in order, separated by spaces."""
    return " ".join(map(_TERMS[language].__getitem__, text.split()))


def language_of(text: str, declared: str) -> str:
    """By the commonest words, as templates often declare English whatever they hold."""
    votes: Counter[str] = Counter()
    for word in _LANGUAGES_OF.keys() & text[:1500].lower().split():
        votes.update(_LANGUAGES_OF[word])
    if declared[:2] in LANGUAGES:
        votes[declared[:2]] += 2
    return max(LANGUAGES, key=votes.__getitem__)
