"""Reads the inverted index: which pages hold a word, how much, and which may hold a phrase."""

from collections.abc import Collection, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import Connection, Engine, select

from kodybot.codai.scoring import TERM, WORD, Array
from kodybot.codai.segments import (
    CHUNK,
    CHUNKS_A_SEGMENT,
    IMPACT_AT,
    MOST_IMPACT,
    PAGE_ID,
    PLACE_AT,
    POSTING,
    signatures,
)
from kodybot.storage.bulk import by_keys
from kodybot.storage.tables.codai import postings, segments

_IDS = select(segments.c.id).order_by(segments.c.id)


class _Segment(NamedTuple):
    pages: Array
    terms: Array
    starts: Array


class _Found(NamedTuple):
    """One term's postings."""

    places: Array
    """In `Postings.ids`."""
    postings: Array


_cached: WeakKeyDictionary[Engine, dict[int, _Segment]] = WeakKeyDictionary()


class Postings:
    """Serves one search, on a connection that sees one state of the database."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._found: dict[int, _Found] = {}
        known, current = dict(_cached.get(connection.engine, {})), connection.scalars(_IDS).all()
        new = [each for each in current if each not in known]
        columns = [segments.c[name] for name in ("id", *_Segment._fields)]
        for number, ids, terms, starts in by_keys(connection, columns, new):
            known[number] = _Segment(
                np.frombuffer(ids, PAGE_ID),
                np.frombuffer(terms, TERM),
                np.frombuffer(starts, POSTING),
            )
        self._segments = _cached[connection.engine] = {each: known[each] for each in current}
        held = [segment.pages for segment in self._segments.values()]
        self.ids: Array = np.concatenate([np.empty(0, PAGE_ID), *held])
        """Of the pages. A few may have gone since."""

    def counts(self, terms: Collection[int]) -> dict[int, int]:
        """How many pages hold each term. Those that none does are left out."""
        total = np.zeros(len(terms), int)
        for _, _, which, starts, ends in self._locate(terms):
            total[which] += ends - starts
        return {term: count for term, count in zip(terms, total.tolist(), strict=True) if count}

    def _read(self, terms: Collection[int]) -> dict[int, _Found]:
        """Each term once, as a phrase's are also scored."""
        listed, runs = [term for term in terms if term not in self._found], []
        for number, offset, which, starts, ends in self._locate(listed):
            for n, start, end in zip(which.tolist(), starts.tolist(), ends.tolist(), strict=True):
                base = number * CHUNKS_A_SEGMENT
                keys = range(base + start // CHUNK, base + (end - 1) // CHUNK + 1)
                runs.append((listed[n], offset, keys, start % CHUNK, end - start))
        wanted = sorted({key for run in runs for key in run[2]})
        chunks = dict(by_keys(self._connection, list(postings.c), wanted))
        parts: dict[int, list[_Found]] = {}
        for term, offset, keys, skipped, count in runs:
            data = b"".join(map(chunks.__getitem__, keys))
            run = np.frombuffer(data, POSTING, count, skipped * POSTING.itemsize)
            parts.setdefault(term, []).append(_Found((run >> PLACE_AT) + np.intp(offset), run))
        for term, found in parts.items():
            self._found[term] = _Found(*map(np.concatenate, zip(*found, strict=True)))
        return {term: self._found[term] for term in terms if term in self._found}

    def scores(self, weights: dict[int, float]) -> Array:
        """Each page's BM25, given each term's weight."""
        scores = np.zeros(len(self.ids), np.float32)
        for term, (places, run) in self._read(weights).items():
            impacts = (run >> IMPACT_AT).astype(np.uint8) & MOST_IMPACT
            scores[places] += impacts * np.float32(weights[term] / MOST_IMPACT)
        return scores

    def may_hold(self, phrase: bytes) -> Array:
        """For each page: whether it has these terms, each of them perhaps beside the next."""
        words = np.frombuffer(phrase, WORD)
        listed = words["term"].tolist()
        if len(self.counts(set(listed))) < len(set(listed)):
            return np.zeros(len(self.ids), bool)
        found, met = self._read(set(listed)), np.zeros(len(self.ids), np.int32)
        for term, neighbours in zip(listed, signatures(words), strict=True):
            places, run = found[term]
            met[places[run & neighbours == neighbours]] += 1
        holds: Array = met == len(words)
        return holds

    def _locate(self, terms: Collection[int]) -> Iterable[tuple[int, int, Array, Array, Array]]:
        """For each segment: its id and first place, the terms that it has, and their ranges."""
        wanted, offset = np.fromiter(terms, TERM), 0
        for number, segment in self._segments.items():
            at = segment.terms.searchsorted(wanted)
            which = np.flatnonzero(segment.terms.searchsorted(wanted, "right") > at)
            yield number, offset, which, segment.starts[at[which]], segment.starts[at[which] + 1]
            offset += len(segment.pages)
