"""The files that users hand in or ask for, and those that come with the code."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from kodybot.errors import Failure, WrongCall
from kodybot.utils.charsets import decode

MAX_BYTES = 100_000_000


def read_bytes(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            return within_size(file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise WrongCall(f"Cannot read {path}: {error.strerror}.") from None


def within_size(data: bytes, path: Path) -> bytes:
    if len(data) > MAX_BYTES:
        raise WrongCall(f"{path} is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def is_plain_text(text: str) -> bool:
    """False for what a word processor, a spreadsheet or a printer has saved."""
    return "\0" not in text and not text.startswith(("PK\x03\x04", "%PDF", "{\\rtf"))


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(f"Cannot write to {path}: {error.strerror}.") from None


def packaged_toml(package: str, name: str) -> dict[str, Any]:
    """Through the import system, as a project on scrapyd is a zip file."""
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))
