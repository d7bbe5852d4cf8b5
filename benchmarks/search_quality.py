"""Ranking and quotes on questions with known answers: see `search_questions`.

The pages are read and indexed as the crawler would. None is requested. "Quote" is the share of all
questions for which a right page is in the first ten and its quote holds the answer.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

from sqlalchemy import select

from benchmarks import search_questions
from benchmarks.measure import database_url
from benchmarks.search_questions import Question
from kodybot.codai import index
from kodybot.codai.article import take_indexed_page
from kodybot.codai.query import Search
from kodybot.codai.ranking import Hit, find
from kodybot.config import Config
from kodybot.errors import Excluded
from kodybot.parsing.document import Document
from kodybot.storage.database import Database
from kodybot.storage.opening import open_index
from kodybot.storage.tables.codai import pages
from kodybot.web.directives import Directives


def analysed(saved: Iterable[tuple[str, str]]) -> Iterator[index.Analysed]:
    for url, html in saved:
        # Some manuals come with their "not found" page.
        with suppress(Excluded):
            yield index.analyse(take_indexed_page(Document(html, url), url, 200, Directives()))


def fill(database: Database, saved: Iterable[tuple[str, str]]) -> None:
    with database.reading() as connection:
        held = set(connection.scalars(select(pages.c.url)))
    new = analysed((url, html) for url, html in saved if url not in held)
    while batch := list(islice(new, 100)):
        with database.writing() as tx:
            index.put(tx, batch)


def marks(question: Question, hits: list[Hit]) -> tuple[bool, bool, bool]:
    right = [hit.result for hit in hits if hit.result.url in question.urls]
    quotes = [" ".join(result.quote.lower().split()) for result in right]
    answered = any(answer.lower() in quote for answer in question.answers for quote in quotes)
    return bool(right) and right[0] is hits[0].result, bool(right), answered


def report(name: str, questions: list[Question], search: Callable[[Search], list[Hit]]) -> None:
    marked = [(each, marks(each, search(Search(query=each.question)))) for each in questions]
    print(f"{name:24}{'questions':>10}{'first':>7}{'in ten':>7}{'quote':>7}")
    for group in ("all", *dict.fromkeys(question.group for question, _ in marked)):
        rows = [row for question, row in marked if group in ("all", question.group)]
        shares = "".join(f"{mean(column):7.2f}" for column in zip(*rows, strict=True))
        print(f"  {group:22}{len(rows):10}{shares}")
    found = sum(bool(search(Search(query=each))) for each in search_questions.nonsense())
    print(f"  {found} of 100 queries of random letters find something")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the manuals are unpacked, or are to be")
    parser.add_argument("--xquad", action="store_true", help="the folder holds XQuAD instead")
    parser.add_argument("--tuning", action="store_true", help="in place of the held-out half")
    parser.add_argument("--semantic", action="store_true", help="embed too: half a CPU hour")
    parser.add_argument("--home", help="keeps the index here, and uses it again")
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    options = parser.parse_args()
    if options.xquad:
        saved = search_questions.xquad_pages(options.folder)
        questions = list(search_questions.xquad_questions(options.folder))
    else:
        saved = search_questions.manual_pages(options.folder)
        questions = list(search_questions.manual_questions(held_out=not options.tuning))
    with tempfile.TemporaryDirectory() as scratch, database_url(options.postgres) as url:
        settings = {"KODYBOT_HOME": options.home or scratch, "KODYBOT_DATABASE_URL": url}
        config = Config.load({**os.environ, **settings})
        database = open_index(config)
        fill(database, saved)
        report("By words", questions, partial(find, database))
        if options.semantic:
            embed = [sys.executable, "-m", "kodybot", "embed"]
            subprocess.run(embed, env={**os.environ, **settings}, check=True)
            report("By words and meaning", questions, partial(find, database, config=config))


if __name__ == "__main__":
    main()
