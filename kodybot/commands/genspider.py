import json
import re
from argparse import Namespace
from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg

from kodybot.cli import BaseCommand
from kodybot.errors import WrongCall
from kodybot.tasks.loader import task_named
from kodybot.utils.files import writing_to

_TEMPLATE = '''\
from collections.abc import AsyncIterator
from dataclasses import dataclass

from kodybot.items.base import Item, Line, kind
from kodybot.policy import {policy}
from kodybot.tasks.base import Task


@dataclass(kw_only=True)
class PageTitle(Item):
    kind: str = kind("title")
    title: Line

    def summary(self) -> str:
        return self.title


class {class_name}Task(Task):
    """Reads a page's title."""

    name = "{name}"
    policy = {policy}.but(keeps=(PageTitle,))

    def registered(self) -> list[str]:
        """The addresses for a call that names none."""
        return [{url}]

    async def visit(self, url: str) -> AsyncIterator[PageTitle]:
        page = self.page_in(await self.fetch(url))
        yield PageTitle(url=url, title=page.title)
'''


class Command(BaseCommand):
    """Write a new task to start from

    It is KodyBot's, unless its name begins with codai_ or todas_.
    """

    usage = "NAME DOMAIN"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.tasks.arguments import address

        if len(args) != 2:
            raise self.usage_error()
        name, url = args[0], address(args[1])
        if not (parts := re.fullmatch(r"(?:(kody|codai|todas)_)?([a-z][a-z0-9_-]*)", name)):
            raise WrongCall("A task's name has small letters, digits, '-' and '_'.")
        bot, stem = parts[1] or "kody", parts[2].replace("-", "_")
        project = closest_scrapy_cfg()
        if not project or not (folder := Path(project).parent / "spiders" / bot).is_dir():
            raise WrongCall("A new task goes in a checkout of kodybot. Run this inside one.")
        path = folder / f"{stem}.py"
        if task_named(name) or path.exists() or (folder / stem).exists():
            raise WrongCall(f"There is already a task or a file called {name}.")
        class_name = stem.title().replace("_", "")
        source = _TEMPLATE.format(
            name=name, class_name=class_name, policy=bot.upper(), url=json.dumps(url)
        )
        with writing_to(path):
            path.write_text(source, "utf-8")
        print(f"Wrote {path}. Run it with: scrapy crawl {name}")
