"""Pages to search, and questions about them with known answers.

Ours are about software manuals from Debian 12, and are model-labelled. A hash holds half of them
out: nothing is tuned on those.
"""

import csv
import gzip
import json
import random
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple
from zlib import crc32

from benchmarks import manuals

# By our name for it: the package, and its folder in /usr/share/doc.
MANUALS = {
    "apache": ("apache2-doc", "apache2-doc/manual/en"),
    "django": ("python-django-doc", "python-django-doc/html"),
    "git": ("git-doc", "git-doc"),
    "node": ("nodejs-doc", "nodejs/api"),
    "postfix": ("postfix-doc", "postfix/html"),
    "pytest": ("python-pytest-doc", "python-pytest-doc/html"),
    "scrapy": ("python-scrapy-doc", "python-scrapy-doc/html"),
    "sqlite": ("sqlite3-doc", "sqlite3"),
}
_NOT_MANUAL = re.compile(r"/(_modules|announce|releases|releaselog|syntax)/|/all\.html").search


class Question(NamedTuple):
    group: str
    question: str
    urls: list[str]
    answers: list[str]
    """A quote answers if it holds one of these, in any case."""


def manual_pages(folder: Path) -> Iterator[tuple[str, str]]:
    """Each page's address and HTML."""
    for name, (package, inside) in MANUALS.items():
        next(manuals.pages(folder, package, 1))  # This unpacks it.
        root = folder / package / "usr/share/doc" / inside
        for path in sorted(root.rglob("*.html")):
            page = f"{name}/{path.relative_to(root)}"
            if not path.is_symlink() and not _NOT_MANUAL(page):
                yield _url(page.removesuffix(".html")), path.read_text(errors="replace")


def manual_questions(held_out: bool) -> Iterator[Question]:
    with Path(__file__).with_name("search_questions.tsv").open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if crc32(row["question"].encode()) % 2 == held_out:
                urls, answers = list(map(_url, row["pages"].split())), row["answers"].split(" | ")
                yield Question(row["language"], row["question"], urls, answers)


def xquad_pages(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("*.html.gz")):
        url = _url(f"xquad/{path.name.removesuffix('.html.gz')}")
        yield url, gzip.decompress(path.read_bytes()).decode()


def xquad_questions(folder: Path) -> Iterator[Question]:
    for key, labels in json.loads((folder / "truth.json").read_text()).items():
        for asked in labels["questions"]:
            letters = unicodedata.normalize("NFD", asked["question"])
            plain = "".join(each for each in letters if not unicodedata.combining(each))
            for group, question in (("as written", asked["question"]), ("no diacritics", plain)):
                yield Question(group, question, [_url(f"xquad/{key}")], [asked["answer"]])


def nonsense() -> Iterator[str]:
    chance = random.Random(2)
    for _ in range(100):
        lengths = [chance.randint(6, 11) for _ in range(chance.randint(1, 3))]
        yield " ".join("".join(chance.choices(ascii_lowercase, k=each)) for each in lengths)


def _url(page: str) -> str:
    return "https://" + page.replace("/", ".test/", 1)
