"""Runs a task from a Python program."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from datetime import date
from subprocess import PIPE

from kodybot.errors import FINDINGS, WRONG_CALL, Failure, WrongCall
from kodybot.items.base import Item
from kodybot.items.records import as_item
from kodybot.tasks.loader import SpiderLoader, load_task

__all__ = ["RunFailed", "WrongCall", "crawl"]

logger = logging.getLogger(__name__)

Value = str | int | float | bool | date | os.PathLike[str]

# The call comes on standard input: it may be too long for a command line, which others can read.
_RUNNER = """
import json, sys
sys.path[:], sys.argv[:] = json.load(sys.stdin)
from kodybot.__main__ import main
main()
"""


class RunFailed(Failure):
    """The run failed or was stopped. `items` are those that it gave until then."""

    def __init__(self, message: str, items: Sequence[Item] = ()) -> None:
        super().__init__(message)
        self.items = list(items)


def crawl(
    task: str, /, url: str | Iterable[str] | None = None, **arguments: Value | None
) -> list[Item]:
    """Runs a task as `scrapy crawl TASK -a url=... -a NAME=VALUE` would, and returns its items.

    Without `url` it runs on all that is registered. Raises `WrongCall` or `RunFailed`.

    The run has a process of its own, so it needs no event loop and disturbs none.
    """
    types = load_task(SpiderLoader(), task).item_types()
    if url is not None:
        each_url = (each.strip().replace(" ", "%20") for each in url)
        arguments["url"] = url if isinstance(url, str) else " ".join(each_url)
    given = (f"{name}={value}" for name, value in arguments.items() if value is not None)
    code, out, said = _run(["crawl", task, "-O", "-:jsonl", *(f"-a{each}" for each in given)])
    if code == WRONG_CALL:
        raise WrongCall(said)
    # A process that was killed may have left half a line.
    records = map(json.loads, out.split(b"\n")[:-1])
    items = [item for record in records if (item := as_item(types, record))]
    if code not in (0, FINDINGS):
        raise RunFailed(said or f"{task} was stopped (exit code {code}).", items)
    for line in said.splitlines():
        logger.warning("%s", line.removeprefix("WARNING: "))
    return items


def _run(arguments: list[str]) -> tuple[int, bytes, str]:
    call = json.dumps([[*map(str, sys.path)], ["kodybot", *arguments]]).encode()
    command = [sys.executable, "-c", _RUNNER]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            out, said = process.communicate(call)
        except BaseException:
            # So that it gives back its leases and records that it was stopped.
            process.terminate()
            process.communicate()
            raise
    return process.returncode, out, said.decode(errors="replace").strip()
