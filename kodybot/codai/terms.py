"""Turns text into search terms: lower case, diacritics folded, then stemmed."""

import re
import unicodedata

import Stemmer

LANGUAGES = {"en": "english", "ro": "romanian", "da": "danish", "sv": "swedish"}

_COMMON = {
    "en": "the and of to is that with for are was this from you what which how does did",
    "ro": "și si şi în cu este pentru care din pe să sa sunt nu mai fost ce cine cum unde",
    "da": "og til af ikke er på med som jeg har fra hvad hvor hvordan også efter eller være",
    "sv": "och att är för inte på med som jag har från vad hur till av också efter eller",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
# Written without diacritics. The words before the bar begin a question.
_FILLER = {
    "en": "what which who whom whose when where why how | a an and are as at be been by can did do"
    " does for from had has have i in is it its many much of on or that the their there these they"
    " this to was were will with you",
    "ro": "ce cine cui cand unde cum care cat cata cati cate | a acest aceasta ai al ale ar are au"
    " ca cea cel cu de din dintre e era este fi fost in isi la le lui o pe pentru prin s sa sau se"
    " si sunt un unei unui",
    "da": "hvad hvem hvor hvornar hvordan hvorfor hvilken hvilke hvilket | af at blev de den der"
    " det du en er et for fra har i jeg kan man mange med og om pa skal som til var",
    "sv": "vad vem var nar hur varfor vilken vilka vilket | ar att av blev de den det du en ett"
    " finns for fran har i jag kan man manga med och om pa ska som till",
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
        text = _fold(token)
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
    """The terms in order, between spaces. A language without a stemmer is treated as English."""
    return " ".join(map(_TERMS.get(language, _TERMS["en"]).__getitem__, text.split()))


def without_filler(query: str) -> str:
    """A question or sentence without its small words. Keywords are left as they are.

    One language's small word is another's subject ("care", "man"), so it takes two of them, or a
    question word at the start, to tell the language.
    """
    words = _WORDS(_fold(query))
    counts = {}
    for filler in _FILLER.values():
        asks = len(words) > 2 and words[0] in filler.partition("|")[0].split()
        counts[filler] = len(set(filler.split()).intersection(words)) + asks
    likeliest = max(counts, key=counts.__getitem__)
    dropped = set(likeliest.split()) if counts[likeliest] > 1 else set()
    return " ".join([word for word in words if word not in dropped] or words)


def language_of(text: str, declared: str) -> str:
    """By the commonest words, as templates often declare English whatever they hold."""
    words = set(text[:1500].lower().split())
    votes = {language: len(common & words) for language, common in _COMMON_WORDS.items()}
    if re.fullmatch("[a-z]{2,3}", code := declared.partition("-")[0]):
        # A language that we have no words for gets no votes, and shares some words with ours.
        votes[code] = votes[code] + 2 if code in votes else 8
    return max(votes, key=votes.__getitem__)


def _fold(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS).lower()
