"""What blocks cost a crawl, and how long taking one page out of SQLite's files takes."""

import random
import sys
import tempfile
import time
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path

from kodybot.codai import frontier, index
from kodybot.codai.items import IndexedPage
from kodybot.config import Config
from kodybot.operations import removal
from kodybot.policy.bots import CODAI_CRAWLER
from kodybot.storage import blocks, results
from kodybot.storage.blocks import Block, Blocklist
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index, open_state
from kodybot.web.urls import site_of

CHECKS, WORDS_A_PAGE = 100_000, 500


def time_checks(what: str, state: Database, url: str) -> None:
    blocklist = Blocklist(state)
    blocklist.find(CODAI_CRAWLER, url)
    started = time.process_time()
    for _ in range(CHECKS):
        blocklist.find(CODAI_CRAWLER, url)
    print(f"{what:44}{(time.process_time() - started) / CHECKS * 1e6:6.2f} CPU µs a check")


def fill(database: Database, state: Database, count: int) -> None:
    """As a crawl of two sites would: the index, the frontier and the stored items."""
    chance, words = random.Random(1), [f"word{number}" for number in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for start in range(0, count, 500):
        batch = []
        for number in range(start, min(start + 500, count)):
            url = f"https://site{number % 2}.test/pages/{number}"
            text = " ".join(chance.choices(words, cum_weights=weights, k=WORDS_A_PAGE))
            page = IndexedPage(
                url=url,
                final_url=url,
                status=200,
                title="",
                text=text,
                language="en",
                published_at=None,
            )
            batch.append(index.analyse(page))
        with database.writing() as tx:
            index.put(tx, batch)
        with state.writing() as tx:
            frontier.add(tx, [(site_of(page.url), [page.url]) for page, _ in batch])
            items = [dict(asdict(page), title="", text="", run="a run") for page, _ in batch]
            results.save(tx, [results.row("codai_crawler", each) for each in items])
    database.close()


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        config = Config.load({"KODYBOT_HOME": home})
        state = open_state(config)
        time_checks("nothing blocked", state, "https://open.test/a/page?id=1")
        with state.writing() as tx:
            blocks.add(
                tx, [Block.of("codai", f"https://b{n % 1000}.test/{n}") for n in range(10_000)]
            )
        time_checks("10,000 blocks, on other sites", state, "https://open.test/a/page?id=1")
        time_checks("10,000 blocks, some on this site", state, "https://b1.test/a/page?id=1")

        fill(open_index(config), state, count)
        megabytes = sum(path.stat().st_size for path in Path(home).glob("*.index.*")) / 1e6
        cpu, wall = time.process_time(), time.monotonic()
        _, removed = removal.block(config, state, [Block.of("codai", "https://site1.test/pages/7")])
        cpu, wall = time.process_time() - cpu, time.monotonic() - wall
        print(
            f"{removed['pages']} of {count:,} pages ({megabytes:.0f} MB) removed: {cpu:.2f} CPU s, {wall:.2f} s"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
