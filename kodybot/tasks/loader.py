"""Finds tasks by name. The usual place is tried first, so a run imports only its own."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from inspect import getdoc, isclass
from pkgutil import walk_packages
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoaderProtocol
from scrapy.utils.misc import walk_modules_iter

from kodybot.errors import WrongCall

if TYPE_CHECKING:
    from types import ModuleType

    from kodybot.tasks.base import Task

# What each class sets `name` to. Its body is the lines that are indented or empty.
_NAMES = re.compile(
    r"^class .*\n(?:(?:[ \t)].*)?\n)*?(?: {1,4}|\t)name(?:: \S+)? ?= ?(.*)", re.M
).findall

Tasks = dict[str, type["Task"]]


class SpiderLoader:
    """The usual place of `kody_page` is `spiders/kody/page.py` or `spiders/kody/page/spider.py`."""

    def __init__(self, *packages: str) -> None:
        self._packages = packages or ("spiders",)

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(*settings.getlist("SPIDER_MODULES"))

    def load(self, spider_name: str) -> type[Spider]:
        return self._in_usual_place(spider_name) or self.spiders[spider_name]

    def find_by_request(self, request: Request) -> list[str]:
        return []

    def list(self) -> list[str]:
        """A task in its usual place is known from its source, which saves importing them all."""
        names: set[str] = set()
        for module, source in self._sources():
            usual = "_".join(module.removesuffix(".spider").split(".")[1:])
            if (stated := _NAMES(source)) == [f'"{usual}"']:
                names.add(usual)
            elif stated or not source:
                names.update(each.name for each in _spiders_in(import_module(module)))
        return sorted(names)

    def _sources(self) -> Iterator[tuple[str, str]]:
        for package in self._packages:
            paths = getattr(import_module(package), "__path__", [])
            for module in (package, *(each.name for each in walk_packages(paths, f"{package}."))):
                spec = find_spec(module)
                # pytest's loader, for one, gives no source.
                get_source = getattr(spec and spec.loader, "get_source", lambda _: None)
                yield module, get_source(module) or ""

    def _in_usual_place(self, name: str) -> type[Spider] | None:
        bot, _, task = name.partition("_")
        module = import_module(self._packages[0])
        for part in (bot, task, "spider"):
            path = f"{module.__name__}.{part}"
            if not (part.isidentifier() and hasattr(module, "__path__") and find_spec(path)):
                break
            module = import_module(path)
        return next((each for each in _spiders_in(module) if each.name == name), None)

    @cached_property
    def spiders(self) -> dict[str, type[Spider]]:
        found: dict[str, type[Spider]] = {}
        modules = (module for each in self._packages for module in walk_modules_iter(each))
        for spider in (spider for module in modules for spider in _spiders_in(module)):
            if (first := found.setdefault(spider.name, spider)) is not spider:
                places = f"{first.__module__} and {spider.__module__}"
                raise WrongCall(f"Two tasks are named {spider.name}: in {places}.")
        return found


def all_tasks() -> Tasks:
    spiders = dict(sorted(SpiderLoader().spiders.items()))
    return {name: cast("type[Task]", each) for name, each in spiders.items() if _is_task(each)}


def task_named(name: str) -> "type[Task] | None":
    try:
        return load_task(SpiderLoader(), name)
    except WrongCall:
        return None


def load_task(loader: SpiderLoaderProtocol, name: str) -> "type[Task]":
    try:
        spider = loader.load(name)
    except KeyError:
        guesses = get_close_matches(name, loader.list(), 1)
        guess = "".join(f" Did you mean {each}?" for each in guesses)
        raise WrongCall(f"There is no task {name!r}.{guess} `scrapy list` shows them.") from None
    if not _is_task(spider):
        raise WrongCall(
            f"{name} is not a Task with a policy, so its requests would be refused. "
            "`scrapy genspider NAME DOMAIN` writes one to start from."
        )
    return cast("type[Task]", spider)


def purpose(task: type) -> str:
    return (getdoc(task) or "").partition("\n")[0]


def _is_task(spider: type[Spider]) -> bool:
    return hasattr(spider, "policy") and hasattr(spider, "visit")


def _spiders_in(module: "ModuleType") -> Iterator[type[Spider]]:
    for each in vars(module).values():
        is_spider = isclass(each) and issubclass(each, Spider)
        if is_spider and each.__module__ == module.__name__ and vars(each).get("name"):
            yield each
