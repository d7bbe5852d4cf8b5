"""What the commands share: our exit codes, and messages without tracebacks."""

import atexit
import gc
import os
import sys
from abc import abstractmethod
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from datetime import date
from functools import cached_property
from inspect import getdoc
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from scrapy.commands import ScrapyCommand, ScrapyHelpFormatter

from kodybot.config import Config, saved_secrets
from kodybot.errors import FAILED, WRONG_CALL, Failure, WrongCall

if TYPE_CHECKING:
    from kodybot.storage.database import Database


class _HelpFormatter(ScrapyHelpFormatter, RawDescriptionHelpFormatter):
    """Scrapy's own would run a description's paragraphs and examples together."""


class BaseCommand(ScrapyCommand):
    """Described by its docstring.

    Scrapy imports every command at every start, so each imports what it needs when it runs.
    """

    requires_project = True
    requires_crawler_process = False
    usage = ""
    prints_json = False
    may_be_empty: ClassVar[tuple[str, ...]] = ()
    """Options that an empty value clears, besides those that are empty by default."""

    @abstractmethod
    def execute(self, args: list[str], opts: Namespace) -> None: ...

    @cached_property
    def config(self) -> Config:
        return Config.load()

    @cached_property
    def state(self) -> "Database":
        from kodybot.storage.opening import open_state

        return open_state(self.config)

    @property
    def is_watched(self) -> bool:
        """By a person. Cron mails whatever is printed."""
        from kodybot.extensions.progress import ALWAYS_SHOW

        return sys.stdout.isatty() or bool(self.settings and self.settings.getbool(ALWAYS_SHOW))

    def syntax(self) -> str:
        return self.usage

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        self._parser = parser
        parser.formatter_class = _HelpFormatter
        if self.prints_json:
            parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    def usage_error(self, problem: str = "") -> WrongCall:
        name = type(self).__module__.rpartition(".")[2]
        return WrongCall(f"{problem} Usage: scrapy {name} {self.usage}".lstrip())

    def short_desc(self) -> str:
        return self.long_desc().partition("\n")[0]

    def long_desc(self) -> str:
        return getdoc(self) or ""

    def refuse_arguments(self, args: list[str]) -> None:
        if args:
            raise WrongCall(f"Unexpected {args[0]!r}. -h shows how to call this.")

    def refuse_options(self, args: list[str]) -> None:
        if unknown := [arg for arg in args if arg.startswith("--")]:
            raise WrongCall(f"Unknown option {unknown[0]}. -h lists the options.")

    def refuse_empty(self, args: list[str], opts: Namespace) -> None:
        """An unset variable in a script must not pass for "all of them"."""
        if not all(map(str.strip, args)):
            raise self.usage_error("An argument is empty.")
        for name, value in vars(opts).items():
            is_empty = isinstance(value, str) and not value.strip()
            if is_empty and name not in self.may_be_empty and self._parser.get_default(name) != "":
                raise WrongCall(f"--{name.replace('_', '-')} is empty. Give it a value.")

    def complain(self, error: Exception) -> None:
        print(error, file=sys.stderr)

    def run(self, args: list[str], opts: Namespace) -> None:
        # Imports, rows and parsing make many objects and few cycles, so the collector runs seldom.
        gc.freeze()
        gc.set_threshold(20_000, 10, 20)
        # Or the exit takes a tenth of a second to free what the system frees anyway.
        atexit.register(gc.freeze)
        if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.encoding == "ascii":
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            self.refuse_options(args)
            self.refuse_empty(args, opts)
            os.environ.update(saved_secrets() | os.environ)
            self.execute(args, opts)
            sys.stdout.flush()
        except (WrongCall, Failure) as error:
            self.complain(error)
            self.exitcode = WRONG_CALL if isinstance(error, WrongCall) else FAILED
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants. Python would complain again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class RefusedCommand(BaseCommand):
    reason: ClassVar[str]

    def long_desc(self) -> str:
        return "Refused here; it says what to do instead"

    def execute(self, args: list[str], opts: Namespace) -> None:
        raise WrongCall(self.reason)

    def refuse_options(self, args: list[str]) -> None:
        pass


def add_exports(parser: ArgumentParser) -> None:
    parser.add_argument("--csv", action="store_true", help="print the list as CSV")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write a .csv or .xlsx")


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2027-01-31") from None
