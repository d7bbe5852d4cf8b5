"""Gives vectors to the pages that have none."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from sqlalchemy import bindparam, func, select

from kodybot.codai.meaning.model import Model
from kodybot.codai.scoring import BLOCK, Array
from kodybot.storage.database import Database
from kodybot.storage.padding import padder
from kodybot.storage.tables.codai import pages, vectors
from kodybot.storage.transaction import Transaction

_HAS_THEM = select(vectors.c.id).filter_by(page=pages.c.id, model=bindparam("model")).exists()
_WAITING = (pages.c.terms.is_not(None), ~_HAS_THEM)
_NEXT = (
    select(pages.c.id, pages.c.title, pages.c.text, pages.c.blocks)
    .where(pages.c.id > bindparam("after"), *_WAITING)
    .order_by(pages.c.id)
    .limit(1)
)
# Whoever deletes the page must wait for this transaction, and then finds its vectors.
_HOLD = select(pages.c.id).filter_by(id=bindparam("page")).with_for_update(read=True)


def waiting(database: Database, model: Model) -> int:
    with database.reading() as connection:
        query = select(func.count(pages.c.id)).where(*_WAITING)
        return int(connection.execute(query, {"model": model.id}).scalar_one())


def embed(database: Database, model: Model) -> Iterator[None]:
    """Yields after each page. The model never runs inside a transaction."""
    after = 0
    while True:
        with database.reading() as connection:
            page = connection.execute(_NEXT, {"after": after, "model": model.id}).first()
        if not page:
            return
        found = model.passages(list(_passages(page.title, page.text, page.blocks)))
        with database.writing() as tx:
            store(tx, page.id, model.id, found)
        after = page.id
        yield


def store(tx: Transaction, page: int, model: str, found: Array) -> None:
    """A bit for each dimension, to find passages by, and a byte, to rank them by."""
    if tx.execute(_HOLD, {"page": page}).first():
        scaled = np.rint(found * 127 / np.abs(found).max(axis=1, keepdims=True)).astype(np.int8)
        row = {"bits": np.packbits(found > 0, axis=1).tobytes(), "data": scaled.tobytes()}
        padding = padder(tx.connection)(*row.values())
        tx.execute(vectors.delete().filter_by(page=page))
        tx.insert_new(vectors, [dict(row, page=page, model=model, padding=padding)])


def _passages(title: str, text: str, packed: bytes) -> Iterator[str]:
    blocks, heading = np.frombuffer(packed, BLOCK), ""
    spans = pairwise([*blocks["start"].tolist(), len(text)])
    for (start, end), is_heading in zip(spans, blocks["is_heading"], strict=True):
        if is_heading:
            heading = text[start:end]
        else:
            yield f"{title}\n{heading}\n{text[start:end]}"
