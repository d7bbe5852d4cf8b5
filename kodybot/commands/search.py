import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, positive
from kodybot.errors import WrongCall
from kodybot.utils.terminal import json_line, plain

_MOST_RESULTS = 1000
_NOTHING = "Nothing in the index matches. `scrapy crawl codai_crawler -a url=SITE` adds a site."


class Command(BaseCommand):
    """Search codai's index, without sending a request"""

    usage = "QUERY [--json] [--length N] [--limit N] [--site NAME] [--since DATE] ..."
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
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
        parser.add_argument("--offset", metavar="N", help="skip the first N results")
        parser.add_argument("--site", metavar="NAME", help="only this domain and its subdomains")
        parser.add_argument("--since", metavar="DATE", help="only pages dated from YYYY-MM-DD on")
        parser.add_argument("--until", metavar="DATE", help="only pages dated up to YYYY-MM-DD")
        parser.add_argument("--language", metavar="CODE", help="only this language, such as ro")

    def refuse_options(self, args: list[str]) -> None:
        """After `--`, one is a word to search for."""
        super().refuse_options(args[: args.index("--")] if "--" in args else args)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from pydantic import ValidationError

        from kodybot.codai.query import Search
        from kodybot.codai.ranking import find
        from kodybot.codai.spelling import suggest
        from kodybot.storage.opening import open_index

        if not (words := [each for each in args if each != "--"]):
            raise self.usage_error("Give a query.")
        given = {name: value for name in Search.model_fields if (value := vars(opts).get(name))}
        try:
            search = Search(query=" ".join(words).encode(errors="replace").decode(), **given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise WrongCall(
                f"--{problem['loc'][0]} {problem['input']}: {problem['msg']}."
            ) from None
        database = open_index(self.config)
        results = [hit.result for hit in find(database, search, self.config)]
        if suggestion := suggest(database, search):
            # With --json, every line of the output is a result.
            where = sys.stderr if opts.json else sys.stdout
            print(f"Did you mean: {plain(suggestion)}", file=where)
        width = min(100, shutil.get_terminal_size().columns)
        for number, result in enumerate(results, search.offset + 1):
            if opts.json:
                print(json_line(vars(result)))
            else:
                quote = plain(result.quote)
                if sys.stdout.isatty():
                    quote = textwrap.fill(quote, width - 3).replace("\n", "\n   ")
                print(
                    f"{number}. {plain(result.title) or result.url}\n   {result.url}\n   {quote}\n"
                )
        if not (results or opts.json):
            print("There are no more results." if search.offset else _NOTHING)
