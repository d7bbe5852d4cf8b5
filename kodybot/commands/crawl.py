import asyncio
import logging
import os
import resource
import sys
from argparse import Namespace
from asyncio.sslproto import SSLProtocol
from contextlib import suppress
from pathlib import Path

from scrapy.commands import crawl
from scrapy.settings import BaseSettings

from kodybot.addon import pin
from kodybot.cli import BaseCommand
from kodybot.errors import Failure, WrongCall
from kodybot.tasks.loader import load_task

logger = logging.getLogger(__name__)

_OPEN_FILES = 10_240


class Command(BaseCommand, crawl.Command):
    """Run a task

    Without an address, it works on what `scrapy sites` has registered for it. `scrapy list` shows
    the tasks, and `scrapy policy --reference` the arguments of each.
    """

    requires_crawler_process = True
    usage = 'TASK [-a url="ADDRESS ..."] [-a urls=FILE] [-O FILE]'

    def process_options(self, args: list[str], opts: Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings
        pin(self.settings)
        _tune_process()

    def complain(self, error: Exception) -> None:
        super().complain(error)
        # scrapyd keeps a job's log, and not what it prints.
        if self.settings and self.settings["LOG_FILE"]:
            logger.error("%s", error)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.outcome import Outcome

        process = self.crawler_process
        assert process
        crawler = self._create_crawler(load_task(process.spider_loader, _task_name(args)).name)
        outcome = Outcome(crawler, opts.spargs)
        with outcome.starting():
            _check_settings(process.settings)
            run = process.crawl(crawler, **opts.spargs)
            process.start()
            assert isinstance(run, asyncio.Task)
            if not (was_interrupted := not run.done() or run.cancelled()):
                run.result()
        self.exitcode = outcome.conclude(was_interrupted)


def _check_settings(settings: BaseSettings) -> None:
    if misplaced := [name for name in settings if name.startswith("KODYBOT_")]:
        raise WrongCall(f"{misplaced[0]} belongs in the environment or config.toml, not in -s.")
    for uri in settings.getdict("FEEDS"):
        _check_writable(str(uri))


def _check_writable(uri: str) -> None:
    """Scrapy would find out at the first item, and crawl on."""
    if ":" in uri or "%" in uri:
        return
    path = Path(uri).absolute()
    nearest = next(each for each in (path, *path.parents) if each.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise Failure(f"Cannot write to {uri}.")


def _task_name(args: list[str]) -> str:
    if not args:
        raise WrongCall("Name a task. `scrapy list` shows them.")
    if len(args) > 1:
        raise WrongCall(f'Unexpected {args[1]!r}. Addresses go in -a url="A B".')
    return args[0]


def _tune_process() -> None:
    # The database's thread must win the GIL back from the busy loop after every round trip.
    sys.setswitchinterval(0.001)
    # asyncio gives each TLS connection a buffer of 256 KB, and a record is at most 16 KB.
    SSLProtocol.max_size = 32 * 1024
    # Every site in the pool has a connection, and cron's limit is often 1,024 files.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
