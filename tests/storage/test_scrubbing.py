import random
import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import make_url

from kodybot.errors import StorageError
from kodybot.storage import scrubbing
from kodybot.storage.database import Database

ALL = "SELECT * FROM notes ORDER BY id"


def shuffled(path, page_size):
    """An open connection to a file whose rows have moved often, and of which a fifth are deleted."""
    connection, chance = sqlite3.connect(path, isolation_level=None), random.Random(1)
    connection.executescript(
        f"PRAGMA page_size = {page_size}; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;"
        "PRAGMA synchronous = OFF; CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);"
        "CREATE INDEX by_text ON notes (text); CREATE TABLE empty (id); BEGIN"
    )
    for _ in range(8000):
        n = chance.randrange(3000)
        text = f"secret{n % 5} " * chance.randint(1, chance.choice((10, 150, 1000)))
        connection.execute("REPLACE INTO notes VALUES (?, ?)", (n, text[: page_size * 2]))
    connection.execute("DELETE FROM notes WHERE id % 5 = 0")
    connection.execute("COMMIT")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return connection


def opened(path):
    return closing(Database(make_url(f"sqlite:///{path}"), "state"))


def holds_deleted_text(folder):
    return any(b"secret0" in each.read_bytes() for each in folder.iterdir())


@pytest.mark.parametrize("page_size", [512, 4096, 65536])
def test_copies_go_and_rows_stay_and_no_cache_brings_a_copy_back(tmp_path, page_size):
    with closing(shuffled(path := tmp_path / "db", page_size)) as other, opened(path) as database:
        other.execute("PRAGMA cache_size = -100000")
        rows = other.execute(ALL).fetchall()
        assert holds_deleted_text(tmp_path)
        scrubbing.scrub(database)
        assert not holds_deleted_text(tmp_path)
        assert other.execute(ALL).fetchall() == rows
        other.execute("UPDATE notes SET text = upper(text)")
        assert not holds_deleted_text(tmp_path)
        assert other.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_writers_and_their_checkpoints_go_on_beside_it(tmp_path):
    shuffled(path := tmp_path / "db", 4096).close()
    done, written = threading.Event(), {}

    def write(database):
        chance = random.Random(2)
        while not done.wait(0.001):
            n, text = chance.randrange(3000), "kept " * chance.randrange(300)
            with database.writing() as tx:
                tx.connection.exec_driver_sql("REPLACE INTO notes VALUES (?, ?)", (n, text))
            written[n] = text
            with database.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    with opened(path) as database, opened(path) as another:
        (writer := threading.Thread(target=write, args=(another,))).start()
        try:
            while len(written) < 50 and writer.is_alive():
                scrubbing.scrub(database)
                done.wait(0.01)
        finally:
            done.set()
            writer.join()
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert len(written) >= 50 and written.items() <= set(connection.execute(ALL))
    assert not holds_deleted_text(tmp_path)


def test_a_reader_of_an_older_state_is_named_and_the_file_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(scrubbing, "PATIENCE", 0.1)
    with closing(shuffled(path := tmp_path / "db", 4096)) as reader, opened(path) as database:
        reader.execute("BEGIN").execute(ALL).fetchone()
        with database.writing() as tx:
            tx.connection.exec_driver_sql("DELETE FROM notes WHERE id % 5 = 1")
        before = path.read_bytes()
        with pytest.raises(StorageError, match="another program is reading"):
            scrubbing.scrub(database)
        assert path.read_bytes() == before
