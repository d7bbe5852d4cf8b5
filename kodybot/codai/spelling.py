"""Suggests what a misspelt query meant.

The index has no list of words, which would be one more place for a removed page's text to linger.
So every near spelling is looked up, and the suggestion is a word from a result that it really has.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from string import ascii_lowercase

from sqlalchemy import bindparam, select

from kodybot.codai.postings import Postings
from kodybot.codai.query import Query, Search
from kodybot.codai.ranking import find
from kodybot.codai.terms import LANGUAGES, fold, term
from kodybot.storage.bulk import snapshot
from kodybot.storage.database import Database
from kodybot.storage.tables.codai import pages

# More unknown words than this are another language, or nonsense.
_MOST_UNKNOWN = 3
_SHORTEST, _TWO_SLIPS_FROM, _LONGEST = 4, 7, 24
_TRIES, _ALIKE = 3, 0.75
# An operator's value is no word.
_WORD = re.compile(r"(?i)\bsite:\S+|\w+")
_ONE_IN = select(pages.c.id).where(pages.c.language == bindparam("language")).limit(1)


def suggest(database: Database, search: Search) -> str | None:
    """The query with each word that is on no page replaced, if each has a likely replacement."""
    asked = Query.parse(search.query).weights
    with snapshot(database) as connection:
        postings = Postings(connection)
        unknown = [
            word
            for word, weight in asked.items()
            if weight == 1 and word.isalpha() and _SHORTEST <= len(word) <= _LONGEST
            if not postings.counts([term(word, language) for language in LANGUAGES])
        ]
        if not 0 < len(unknown) <= _MOST_UNKNOWN:
            return None
        used = {
            "en",
            *(each for each in LANGUAGES if connection.scalar(_ONE_IN, {"language": each})),
        }
        guesses = {word: _guesses(postings, word, used) for word in unknown}
    meant = {}
    for word, likeliest in guesses.items():
        found = (_as_written(database, search, word, guess) for guess in likeliest)
        if not (written := next(filter(None, found), None)):
            return None
        meant[word] = written
    suggestion = _WORD.sub(lambda found: meant.get(fold(found[0]), found[0]), search.query)
    return suggestion if suggestion != search.query else None


def _guesses(postings: Postings, word: str, languages: set[str]) -> list[str]:
    """Near spellings whose stems are in the index, the commonest first."""
    for near in (_edits(word), (twice for once in _slips(word) for twice in _slips(once))):
        by_term = {term(each, language): each for each in sorted({*near}) for language in languages}
        if (counts := postings.counts(by_term)) or len(word) < _TWO_SLIPS_FROM:
            break
    return [by_term[each] for each in sorted(counts, key=lambda each: -counts[each])[:_TRIES]]


def _as_written(database: Database, search: Search, typed: str, guess: str) -> str | None:
    """A guess may only share its stem with a word, and it has no diacritics."""
    query = " ".join([guess, *(f"site:{each}" for each in Query.parse(search.query).sites.split())])
    written = {}
    for result, _ in find(database, search.model_copy(update=dict(query=query, offset=0, limit=3))):
        stem = term(guess, result.language)
        for word in _WORD.findall(f"{result.title} {result.quote}".lower()):
            if term(fold(word), result.language) == stem:
                written[fold(word)] = word
    return next((written[each] for each in get_close_matches(typed, written, 1, _ALIKE)), None)


def _edits(word: str) -> Iterator[str]:
    yield from _slips(word)
    letters = {*ascii_lowercase, *word}
    for n in range(len(word) + 1):
        yield word[:n] + word[n + 1 :]
        yield from (word[:n] + each + word[n + skip :] for each in letters for skip in (0, 1))


def _slips(word: str) -> Iterator[str]:
    """The commonest edits: letters swapped, doubled or not doubled, and one vowel for another."""
    for n, letter in enumerate(word):
        before, after = word[:n], word[n + 1 :]
        yield before + after[:1] + letter + after[1:]
        yield before + after if after.startswith(letter) else before + 2 * letter + after
        yield from (before + vowel + after for vowel in "aeiou" * (letter in "aeiouy"))
