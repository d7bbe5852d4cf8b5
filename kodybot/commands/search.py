import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, add_json_option, positive
from kodybot.errors import WrongCall
from kodybot.output.terminal import json_line, plain

_MOST_RESULTS = 1000


class Command(BaseCommand):
    """Search codai's index, without sending a request"""

    def syntax(self) -> str:
        return "QUERY [--json] [--length N] [--limit N]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add_json_option(parser)
        parser.add_argument(
            "--length",
            type=positive,
            metavar="N",
            help="widen each quote towards N characters (default 300, at most 2000)",
        )
        parser.add_argument(
            "--limit",
            type=positive,
            default=10,
            metavar="N",
            help=f"show N results (default 10, at most {_MOST_RESULTS})",
        )

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.items.codai import QUOTE_LENGTH
        from kodybot.search.index import search
        from kodybot.storage.opening import open_index

        if not args:
            raise WrongCall(f"Give a query. Usage: scrapy search {self.syntax()}")
        limit, length = min(opts.limit, _MOST_RESULTS), opts.length or QUOTE_LENGTH
        results = search(open_index(Config.load()), " ".join(args), limit, length)
        width = min(100, shutil.get_terminal_size().columns)
        for number, result in enumerate(results, 1):
            if opts.json:
                print(json_line(vars(result)))
            else:
                quote = plain(result.quote)
                if sys.stdout.isatty():
                    quote = textwrap.fill(quote, width - 3).replace("\n", "\n   ")
                print(
                    f"{number}. {plain(result.title) or result.url}\n   {result.url}\n   {quote}\n"
                )
        if not results and not opts.json:
            print(
                "Nothing in the index matches. `scrapy crawl codai_crawler -a url=SITE` fills it."
            )
