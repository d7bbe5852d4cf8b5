"""Every task, by name."""

from difflib import get_close_matches
from inspect import getdoc
from typing import TYPE_CHECKING, cast

from kodybot.errors import WrongCall
from kodybot.loader import SpiderLoader

if TYPE_CHECKING:
    from kodybot.tasks.base import Task

Tasks = dict[str, type["Task"]]


def all_tasks() -> Tasks:
    loader = SpiderLoader()
    return {name: cast("type[Task]", loader.load(name)) for name in loader.list()}


def task_named(name: str) -> "type[Task] | None":
    loader = SpiderLoader()
    return cast("type[Task]", loader.load(name)) if name in loader.list() else None


def unknown_task(name: str, names: list[str]) -> WrongCall:
    guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, names, 1))
    return WrongCall(f"There is no task {name!r}.{guess} `scrapy list` shows them.")


def purpose(task: type) -> str:
    return (getdoc(task) or "").partition("\n")[0]
