"""Tasks that try the parts of the policy model that no shipped spider uses, or that misbehave."""

import asyncio
import json
import re
from dataclasses import dataclass
from typing import Annotated, ClassVar

from scrapy import Request

from kodybot.browser.rendering import rendered_if_shell
from kodybot.items.base import Item, kind
from kodybot.items.limits import Max
from kodybot.parsing.text import lines, visible_copy
from kodybot.policy import CODAI, KODY, TODAS, Redirects, Robots, bots
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.web.urls import authority_of


@dataclass(kw_only=True)
class Answered(Item):
    kind: str = kind("answered")
    status: int
    note: Annotated[str, Max(5)] = ""


@dataclass(kw_only=True)
class Undeclared(Item):
    kind: str = kind("undeclared")
    text: str


class Trial(Task):
    policy = KODY.but(keeps=(Answered,))

    def options(self, url):
        return {}

    async def visit(self, url):
        yield Answered(url=url, status=(await self.fetch(url, **self.options(url))).status)


class Owner(Trial):
    name = "trial_owner"
    policy = TODAS.but(
        word="Nattvakt kassaprov",
        robots=Robots.OWNER,
        gap=0.25,
        post_paths=r"/cart/add\.js",
        extra_headers=("Cookie",),
        keeps=(Answered,),
    )

    class Arguments(arguments.Arguments):
        method: str = "GET"

    def options(self, url):
        own_hosts = frozenset([authority_of(url)])
        return {"own_hosts": own_hosts, "method": self.args.method, "headers": {"Cookie": "cart=1"}}


class SameSite(Trial):
    name = "trial_same_site"
    policy = KODY.but(word="sidetjek", redirects=Redirects.SAME_SITE, keeps=(Answered,))


class Fetch(Trial):
    name = "trial_fetch"
    policy = CODAI.but(
        bot=bots.CODAI_FETCH, robots=Robots.IGNORE, ledger_query=False, keeps=(Answered,)
    )


class Study(Trial):
    name = "trial_study"
    policy = TODAS.but(bot=bots.TODAS_DATA_STUDY, keeps=(Answered,))


class Quick(Trial):
    name = "trial_quick"
    policy = KODY.but(robots=Robots.IGNORE, max_seconds=2, keeps=(Answered,))


class Loose(Trial):
    name = "trial_loose"
    custom_settings: ClassVar = {
        "DOWNLOADER_MIDDLEWARES": {"middlewares.robots.RobotsMiddleware": None},
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOAD_HANDLERS": {
            "http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
        },
        "USER_AGENT": "Googlebot",
    }

    def options(self, url):
        return {
            "headers": {"User-Agent": "Googlebot", "Cookie": "a=1", "Authorization": "Basic eDp5"},
            "cookies": {"b": "2"},
            "meta": {
                "dont_obey_robotstxt": True,
                "download_maxsize": 0,
                "download_handler": "file",
                "body_file": True,
                "proxy": "http://127.0.0.1:9",
            },
        }


class Rogue(Trial):
    name = "trial_rogue"

    async def visit(self, url):
        match url.rpartition("/")[2]:
            case "no-policy":
                await self.crawler.engine.download_async(Request(url))
            case "own-policy":
                await self.fetch(url, KODY.but(robots=Robots.IGNORE))
            case "undeclared":
                yield Undeclared(url=url, text=(await self.fetch(url)).text)
            case "extra":
                text = (await self.fetch(url)).text
                item = Answered(url=url, status=200, note=text)
                item.text = text
                yield item
            case "crash":
                raise ValueError((await self.fetch(url)).text)


class Stuck(Quick):
    name = "trial_stuck"

    async def visit(self, url):
        status = (await self.fetch(url)).status
        match url.rpartition("/")[2]:
            case "regex":
                re.match(r"(a+)+b", "a" * 60)
            case "recursion":
                json.loads("[" * 100_000)
            case "panic":
                raise type("PanicException", (BaseException,), {})
            case "cancel":
                raise asyncio.CancelledError
            case "exit":
                raise SystemExit
        yield Answered(url=url, status=status)


class Shell(Trial):
    name = "trial_shell"
    policy = TODAS.but(
        word="Prospektlasning", gap_covers_assets=True, renders=True, keeps=(Answered,)
    )

    async def visit(self, url):
        page = await rendered_if_shell(self, await self.fetch(url))
        yield Answered(url=url, status=200, note=" ".join(lines(visible_copy(page))))
