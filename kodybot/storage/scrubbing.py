"""Takes deleted rows out of SQLite's files.

`secure_delete` zeroes a row where it stands. That leaves it in the log, and in the unallocated
middle of pages that it was once moved out of. `VACUUM` would clear those, but every writer would
wait while it rewrites the whole file. See "B-tree Pages" in SQLite's file format.
"""

import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, text

from kodybot.errors import StorageError
from kodybot.storage.database import PATIENCE, Database

# The ledger is most of the file, and holds no content.
_ROOTS = text("SELECT rootpage FROM sqlite_master WHERE rootpage > 1 AND tbl_name <> 'ledger'")
_HEADER, _POINTER = struct.Struct(">BxxHH"), struct.Struct(">I")
_INTERIOR, _LEAF = (2, 5), (10, 13)

_descriptors: dict[tuple[int, int], int] = {}
"""They stay open, as closing one would drop this process's locks on the database."""


def scrub(database: Database) -> None:
    if not database.is_sqlite:
        return
    for _ in _tries(database):
        with database.writing() as tx:
            # Its cache will hold the pages as they were.
            tx.connection.detach()
            if _has_all_pages(database):
                _clear_pages(tx.connection, str(database.url.database))
                # Any commit makes the other connections drop their caches.
                version = _pragma(tx.connection, "user_version")
                tx.connection.exec_driver_sql(f"PRAGMA user_version = {version}")
                break
    empty_log(database)


def empty_log(database: Database) -> None:
    with database.reading() as connection:
        connection.detach()
        connection.exec_driver_sql("PRAGMA busy_timeout = 500")
        for _ in _tries(database):
            if not _pragma(connection, "wal_checkpoint(TRUNCATE)"):
                return


def _tries(database: Database) -> Iterator[None]:
    """Writers wait while a try waits for readers, so they get their turn in between."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(0.15)
    raise StorageError(
        f"The rows are deleted, but another program is reading {database.url.database}, so "
        "their text is still in its files. Close that program and give the same command again."
    )


def _has_all_pages(database: Database) -> bool:
    """Moves the log into the file. If all went, nothing writes there until the next commit."""
    with database.reading() as connection:
        for _ in range(20):
            busy, pages, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            if not busy and pages == moved:
                return True
            time.sleep(0.025)
    return False


def _clear_pages(connection: Connection, path: str) -> None:
    """These bytes mean nothing to SQLite, so neither a reader nor a power cut can tell."""
    size, waiting = (
        _pragma(connection, "page_size"),
        [*connection.scalars(_ROOTS)],
    )
    zeros, seen = bytes(size), set()
    try:
        file = _descriptor(path)
        while waiting:
            number = waiting.pop()
            page = os.pread(file, size, offset := (number - 1) * size).ljust(size, b"\0")
            kind, cells, end = _HEADER.unpack_from(page)
            start, end = (8 if kind in _LEAF else 12) + 2 * cells, end or 65536
            if kind not in _INTERIOR + _LEAF or not start <= end <= size or number in seen:
                raise StorageError(f"{path} is damaged at page {number}. Restore it from a backup.")
            seen.add(number)
            if kind in _INTERIOR:
                places = (8, *struct.unpack_from(f">{cells}H", page, 12))
                waiting += (_POINTER.unpack_from(page, place)[0] for place in places)
            if not zeros.startswith(page[start:end]):
                os.pwrite(file, zeros[start:end], offset + start)
        os.fsync(file)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None


def _descriptor(path: str) -> int:
    found = Path(path).stat()
    if (key := (found.st_dev, found.st_ino)) not in _descriptors:
        _descriptors[key] = os.open(path, os.O_RDWR)
    return _descriptors[key]


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
