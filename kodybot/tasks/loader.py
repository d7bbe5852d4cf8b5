"""Finds spiders by their file names, so that a run imports only its own."""

from difflib import get_close_matches
from importlib import import_module
from inspect import getdoc, isclass
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.settings import BaseSettings

from kodybot.errors import WrongCall


class SpiderLoader:
    """The spider `kody_page` is in `spiders/kody/page.py`."""

    def __init__(self, package: str = "spiders") -> None:
        self._modules = {
            f"{family.name}_{file.name}": f"{package}.{family.name}.{file.name}"
            for family in iter_modules(import_module(package).__path__)
            if family.ispkg
            for file in iter_modules(import_module(f"{package}.{family.name}").__path__)
        }

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(*settings.getlist("SPIDER_MODULES"))

    def load(self, spider_name: str) -> type[Spider]:
        module = import_module(self._modules[spider_name])
        for each in vars(module).values():
            if isclass(each) and issubclass(each, Spider) and vars(each).get("name") == spider_name:
                return each
        raise KeyError(f"{module.__name__} has no spider named {spider_name}")

    def find_by_request(self, request: Request) -> list[str]:
        return []

    def list(self) -> list[str]:
        return sorted(self._modules)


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
