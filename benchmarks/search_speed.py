"""How long a top ten with quotes takes, in an index of generated pages.

Words follow Zipf's law, and each query takes its words from one page, so common words are asked
for as often as they are written. With `--semantic` the real model embeds each query, but the pages'
vectors are random, as real ones would take a day to make.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import numpy as np
from sqlalchemy import func, select, text

from benchmarks.measure import database_url, served
from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.codai.query import Search
from kodybot.codai.ranking import find
from kodybot.codai.scoring import BLOCK
from kodybot.config import Config
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index
from kodybot.storage.tables.codai import pages, vectors

_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va er in on al".split()
_COMMON = "the of and to a in is that for it with as was on be by at this from or are".split()
_SITES = 500
_STORED = {"max_age": 1e9}
_BACKENDS = text("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'")


def fill(database: Database, first: int, count: int, words: int) -> None:
    chance = random.Random(1)
    made_up = ("".join(chance.choices(_SYLLABLES, k=chance.randint(3, 5))) for _ in range(200_000))
    vocabulary = [*_COMMON, *made_up]
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    sentences = [
        " ".join(chance.choices(vocabulary, cum_weights=zipf, k=15)).capitalize() + "."
        for _ in range(100_000)
    ]
    for start in range(first, count, 200):
        batch = []
        for number in range(start, min(start + 200, count)):
            url = f"https://site{number % _SITES}.test/{number}"
            body = " ".join(chance.choices(sentences, k=words // 15))
            title = " ".join(body.split()[:6])
            page = IndexedPage(
                url=url,
                final_url=url,
                status=200,
                title=title,
                text=body,
                language="en",
                published_at=f"{2010 + number % 16}-01-01",
            )
            batch.append(index.analyse(page))
        with database.writing() as tx:
            index.put(tx, batch)


def add_vectors(database: Database, config: Config) -> None:
    from kodybot.codai.meaning import embedding, model

    loaded, chance = model.load(config), np.random.default_rng(1)
    size = loaded.passages(["size"]).shape[1]
    with database.reading() as connection:
        held = set(connection.scalars(select(vectors.c.page)))
        rows = connection.execute(select(pages.c.id, pages.c.blocks))
        new = [(page, np.frombuffer(blocks, BLOCK)) for page, blocks in rows if page not in held]
    for start in range(0, len(new), 200):
        with database.writing() as tx:
            for page, blocks in new[start : start + 200]:
                shape = (np.count_nonzero(blocks["is_heading"] == 0), size)
                embedding.store(tx, page, loaded.id, chance.random(shape, np.float32) - 0.5)


def kinds(chance: random.Random) -> dict[str, Callable[[list[str]], dict[str, Any]]]:
    """Each kind of query, made from the words of a sentence."""

    def keywords(words: list[str], count: int) -> str:
        return " ".join(chance.sample([word for word in words if word not in _COMMON], count))

    return {
        "one word": lambda words: {"query": keywords(words, 1)},
        "three words": lambda words: {"query": keywords(words, 3)},
        "question": lambda words: {"query": f"what is the {' '.join(words[:9])}?"},
        "phrase": lambda words: {"query": f'"{" ".join(words[:3])}"'},
        "on one site": lambda words: {"query": keywords(words, 3), "site": "site7.test"},
        "since a date": lambda words: {"query": keywords(words, 3), "since": "2020-01-01"},
    }


@contextmanager
def searcher(
    database: Database, config: Config | None, settings: dict[str, str] | None
) -> Iterator[tuple[Callable[[dict], object], int]]:
    """A function that searches, on a server if it has settings, and the process that works."""
    if not settings:
        yield lambda asked: find(database, Search(**asked), config), os.getpid()
        return
    with served(settings) as (http, process):
        yield lambda asked: http.get("/search", params=asked | _STORED).raise_for_status(), process


def timed(database: Database, process: int, work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds, PostgreSQL's included, and wall seconds."""
    processes = [process]
    if not database.is_sqlite:
        with database.reading() as connection:
            processes += connection.scalars(_BACKENDS)

    def cpu() -> dict[Path, int]:
        files = (
            file for each in processes for file in Path(f"/proc/{each}").glob("task/*/schedstat")
        )
        return {file: int(file.read_text().split()[0]) for file in files}

    before, started = cpu(), time.monotonic()
    work()
    wall = time.monotonic() - started
    return sum(spent - before.get(file, 0) for file, spent in cpu().items()) / 1e9, wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=450, help="per page")
    parser.add_argument("--queries", type=int, default=100, help="of each kind")
    parser.add_argument("--home", help="keeps the index here, and uses it again")
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--database", help="the address of one to use, and keep")
    parser.add_argument("--semantic", action="store_true", help="by meaning too")
    parser.add_argument("--server", action="store_true", help="through `scrapy serve`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, database_url(options.postgres) as url:
        settings = {
            "KODYBOT_HOME": options.home or scratch,
            "KODYBOT_DATABASE_URL": options.database or url,
        }
        config, chance = Config.load({**os.environ, **settings}), random.Random(2)
        database = open_index(config)
        with database.reading() as connection:
            if (held := connection.scalar(select(func.count(pages.c.id))) or 0) < options.pages:
                fill(database, held, options.pages, options.words)
            ids = chance.sample(range(1, options.pages + 1), options.queries)
            texts = connection.scalars(select(pages.c.text).where(pages.c.id.in_(ids))).all()
        if options.semantic:
            add_vectors(database, config)
        sentences = [chance.choice(each.lower().split(". ")).split() for each in texts]
        times: dict[str, list[tuple[float, float]]] = {}
        ways = (config if options.semantic else None, settings if options.server else None)
        with searcher(database, *ways) as (search, process):
            first, _ = timed(database, process, partial(search, {"query": "the"}))
            print(f"The first search takes {first:.1f} CPU s")
            for name, make in kinds(chance).items():
                asking = [partial(search, make(words)) for words in sentences]
                times[name] = [timed(database, process, each) for each in asking]
    times["all"] = [spent for kind in times.values() for spent in kind]
    print(f"{'ms':14}{'CPU p50':>9}{'CPU p95':>9}{'wall p95':>10}")
    for name, kind in times.items():
        cpus, walls = ([seconds * 1000 for seconds in column] for column in zip(*kind, strict=True))
        slow_cpu, slow_wall = (quantiles(column, n=20)[-1] for column in (cpus, walls))
        print(f"{name:14}{median(cpus):9.0f}{slow_cpu:9.0f}{slow_wall:10.0f}")


if __name__ == "__main__":
    main()
