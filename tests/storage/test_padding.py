import random
import re
import sqlite3
from pathlib import Path

import pytest

from kodybot.codai import index
from kodybot.config import Config
from kodybot.web.directives import Directives
from tests.support.library import Library, indexed


@pytest.mark.parametrize("page_size", [4096, 16384])
def test_no_copy_of_a_deleted_page_stays_in_the_file_however_rows_have_moved(tmp_path, page_size):
    file = sqlite3.connect(tmp_path / "kodybot.index.sqlite3")
    file.executescript(f"PRAGMA page_size = {page_size}; PRAGMA journal_mode = WAL")
    file.close()
    library, chance, held = (
        Library(Config.load({"KODYBOT_HOME": str(tmp_path)})),
        random.Random(1),
        {},
    )
    for step in range(60):
        some = [f"a.test/{n}/{'x' * (n % 7 * 90)}" for n in chance.sample(range(400), 40)]
        marks = {name: f"mark{step:02}{n:02}" for n, name in enumerate(some[:20])}
        sizes = chance.choices([1, 3, 10, 30, 100, 300, 900], k=20)
        library.put(
            *(
                indexed(name, f"{mark} ș " * size, mark)
                for (name, mark), size in zip(marks.items(), sizes, strict=True)
            )
        )
        library.remove(*some[20:30])
        held = {name: mark for name, mark in (held | marks).items() if name not in some[20:30]}
        with library.database.writing() as tx:
            index.confirm(
                tx, [(f"https://{name}", Directives(max_snippet=step * 999)) for name in some[30:]]
            )
    library.database.close()
    stored = b"".join(path.read_bytes() for path in Path(tmp_path).glob("*.sqlite3*"))
    assert {each.decode() for each in re.findall(rb"mark\d{4}", stored)} == set(held.values())
