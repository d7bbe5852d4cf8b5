from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime, time
from functools import partial

from kodybot.cli import BaseCommand, add_json_option, day
from kodybot.errors import WrongCall
from kodybot.utils.terminal import json_line
from kodybot.utils.times import iso


class Command(BaseCommand):
    """Answer a site owner's question: what did you ask of our site, and when?"""

    def syntax(self) -> str:
        return "SITE [--since DATE] [--until DATE] [--json]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--since", type=day, metavar="DATE", help="the first day, in UTC")
        parser.add_argument("--until", type=day, metavar="DATE", help="the last day, in UTC")
        add_json_option(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.storage.ledger import requests_to
        from kodybot.storage.opening import open_state
        from kodybot.tasks.arguments import site_named

        if len(args) != 1:
            raise WrongCall(f"Name one site. Usage: scrapy ledger {self.syntax()}")
        if opts.since and opts.until and opts.since > opts.until:
            raise WrongCall("--since is after --until.")
        site = site_named(args[0])
        since = opts.since and datetime.combine(opts.since, time.min, UTC).timestamp()
        before = opts.until and datetime.combine(opts.until, time.max, UTC).timestamp()
        rows = partial(requests_to, open_state(Config.load()), site, since, before)
        if opts.json:
            for row in rows():
                times = {
                    name: row[name] and iso(row[name], "milliseconds")
                    for name in ("at", "ended_at")
                }
                print(json_line(row | times))
        else:
            from kodybot.operations.letter import letter

            for line in letter(site, rows, opts.since, opts.until):
                print(line)
