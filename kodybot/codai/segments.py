"""Writes the inverted index, which is the same on both databases.

Each batch of pages becomes a segment: a sorted list of terms, and for each term its postings, one
for each page that holds it. A segment never changes, so writers share no row and readers may cache
it. Small segments are merged, and a merge leaves out the pages that have gone. Segments stop
growing at a size that is quick to rewrite, which bounds the time that erasing a page takes.

A posting is 32 bits: the page's place in the segment (15), the term's impact there (5), and a
signature of its neighbours in the text (12), which rules out most pages for a phrase.
"""

from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection, bindparam, select

from kodybot.codai.scoring import BLOCK, TERM, WORD, Array, impact
from kodybot.storage.database import Database
from kodybot.storage.tables.codai import pages, postings, segments
from kodybot.storage.transaction import Transaction
from kodybot.utils.parts import in_parts

PAGE_ID, POSTING = np.dtype("<i8"), np.dtype("<u4")
PLACE_AT, IMPACT_AT, MOST_IMPACT = 17, 12, 31
CHUNK = 1000
"""Postings in a row: what fits in a page of SQLite's, and twice in one of PostgreSQL's."""
CHUNKS_A_SEGMENT = 1 << 20
FULL = 2_000_000
# A page counts as so many postings more, so that a segment's pages can be numbered in 15 bits.
_PAGE_COST = 128
_PAGES_AT_ONCE = 1000
# A merge must multiply the size of its largest segment, or postings would be copied too often.
_GROWTH = 5

_s = segments.c
_SMALL = select(_s.id, _s.size).where(_s.size < FULL).order_by(_s.size, _s.id)
_NAMED = _s.id.in_(bindparam("ids", expanding=True))
_LOCK = select(_s.id).where(_NAMED).with_for_update(skip_locked=True)
_TAKE = segments.delete().where(_NAMED).returning(*_s)
_OWN = postings.c.chunk.between(bindparam("first"), bindparam("last"))
_CHUNKS = select(postings.c.data).where(_OWN).order_by(postings.c.chunk)
_ADD_CHUNKS = postings.insert()
_HELD = select(pages.c.id).where(pages.c.id.between(bindparam("first"), bindparam("last")))


def signatures(words: Array) -> Array:
    """For each word, one of six bits for the word before it, and one for the word after."""
    bits, found = np.uint16(1) << (words["form"] % 6), np.zeros(len(words), np.uint16)
    found[:-1] = bits[1:]
    found[1:] |= bits[:-1] << 6
    return found


def add(tx: Transaction, analysed: Sequence[tuple[int, bytes, bytes]]) -> None:
    """Takes each page's id, blocks and terms."""
    for some in in_parts(analysed, _PAGES_AT_ONCE):
        ids, blocks, terms = zip(*some, strict=True)
        _write(tx, np.array(ids, PAGE_ID), _invert(blocks, terms))
        _merge_small(tx)


def erase(database: Database, ids: Collection[int]) -> None:
    """Takes out the postings of these pages, which have been deleted."""
    gone = np.array(list(ids), PAGE_ID)
    # Another process may be merging them into a new segment, so look until there is none.
    while holders := [each for each, held in _listed(database) if np.isin(held, gone).any()]:
        for segment in holders:
            with database.writing() as tx:
                _merge(tx, [segment])


def sweep(database: Database) -> None:
    """Takes out the postings of all pages that have changed or gone."""
    for segment, held in _listed(database):
        with database.writing() as tx:
            if not _still_there(tx.connection, held).all():
                _merge(tx, [segment])


def _listed(database: Database) -> list[tuple[int, Array]]:
    with database.reading() as connection:
        rows = connection.execute(select(_s.id, _s.pages))
        return [(segment, np.frombuffer(held, PAGE_ID)) for segment, held in rows]


def _invert(blocks: Sequence[bytes], terms: Sequence[bytes]) -> Array:
    """Each term beside its posting, as one sorted 64-bit number."""
    found = np.frombuffer(b"".join(terms), WORD)
    lengths = np.array([len(each) for each in terms]) // WORD.itemsize
    titles = np.array([np.frombuffer(each, BLOCK, 1)["term"][0] for each in blocks], int)
    parts = np.column_stack([titles, lengths - titles]).ravel()
    # Until the terms are counted, the impact is 1 in the title and 0 in the text.
    places = np.arange(len(terms), dtype=POSTING)[:, None] << PLACE_AT
    marks = (places | np.array([1 << IMPACT_AT, 0], POSTING)).ravel().repeat(parts)
    keys: Array = found["term"].astype(np.uint64) << 32 | (marks | signatures(found))
    keys.sort()
    if not len(keys):
        return keys
    first, low = _firsts(keys >> PLACE_AT), keys.astype(np.uint16)
    in_title = np.add.reduceat(low >> IMPACT_AT, first)
    in_text = np.diff(first, append=len(keys)) - in_title
    keys = keys[first] >> PLACE_AT << PLACE_AT
    share = impact(in_text, in_title, lengths[keys.astype(POSTING) >> PLACE_AT])
    keys |= np.ceil(share * MOST_IMPACT).astype(POSTING) << IMPACT_AT
    keys |= np.bitwise_or.reduceat(low, first) & (1 << IMPACT_AT) - 1
    return keys


def _firsts(values: Array) -> Array:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.append(len(values) > 0, values[1:] != values[:-1]))


def _write(tx: Transaction, ids: Array, keys: Array) -> None:
    terms = (keys >> 32).astype(TERM)
    first = _firsts(terms)
    row = {
        "size": len(keys) + _PAGE_COST * len(ids),
        "pages": ids.tobytes(),
        "terms": terms[first].tobytes(),
        "starts": np.append(first, len(keys)).astype(POSTING).tobytes(),
    }
    base = tx.execute(segments.insert(), row).inserted_primary_key[0] * CHUNKS_A_SEGMENT
    data = keys.astype(POSTING)
    chunks = [
        {"chunk": base + start // CHUNK, "data": data[start : start + CHUNK].tobytes()}
        for start in range(0, len(data), CHUNK)
    ]
    tx.execute_many(_ADD_CHUNKS, chunks)


def _merge_small(tx: Transaction) -> None:
    small, total, count = tx.execute(_SMALL).all(), 0, 0
    for number, (_, size) in enumerate(small, 1):
        total += size
        if total >= min(FULL, _GROWTH * size):
            count = number
        if total >= FULL:
            break
    if count:
        # Those that another process is merging are left to it.
        _merge(tx, tx.execute(_LOCK, {"ids": [row.id for row in small[:count]]}).scalars().all())


def _merge(tx: Transaction, named: Sequence[int]) -> None:
    ids, keys, count = [], [], 0
    for row in sorted(tx.execute(_TAKE, {"ids": named}).all()):
        own = {"first": row.id * CHUNKS_A_SEGMENT, "last": (row.id + 1) * CHUNKS_A_SEGMENT - 1}
        data = np.frombuffer(b"".join(tx.execute(_CHUNKS, own).scalars()), POSTING)
        tx.execute(postings.delete().where(_OWN), own)
        held = np.frombuffer(row.pages, PAGE_ID)
        stays = _still_there(tx.connection, held)
        places = ((np.cumsum(stays) + count - 1) << PLACE_AT).astype(POSTING)
        terms = np.frombuffer(row.terms, TERM).astype(np.uint64) << 32
        moved = terms.repeat(np.diff(np.frombuffer(row.starts, POSTING)).astype(int))
        moved |= places[data >> PLACE_AT] | data & (1 << PLACE_AT) - 1
        keys.append(moved if stays.all() else moved[stays[data >> PLACE_AT]])
        ids.append(held[stays])
        count += len(ids[-1])
    if count:
        merged = np.concatenate(keys)
        keys.clear()
        merged.sort()
        _write(tx, np.concatenate(ids), merged)


def _still_there(connection: Connection, ids: Array) -> Array:
    between = {"first": int(ids.min()), "last": int(ids.max())}
    return np.isin(ids, connection.scalars(_HELD, between).all())
