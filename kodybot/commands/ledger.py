from argparse import ArgumentParser, Namespace
from functools import partial

from kodybot.cli import BaseCommand, day
from kodybot.utils.terminal import json_line
from kodybot.utils.times import day_bounds, iso


class Command(BaseCommand):
    """Answer a site owner's question: what did you ask of our site, and when?"""

    usage = "SITE [--since DATE] [--until DATE] [--json]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--since", type=day, metavar="DATE", help="the first day, in UTC")
        parser.add_argument("--until", type=day, metavar="DATE", help="the last day, in UTC")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.storage.ledger import requests_to
        from kodybot.tasks.arguments import site_named

        if len(args) != 1:
            raise self.usage_error("Name one site.")
        site, bounds = site_named(args[0]), day_bounds(opts.since, opts.until)
        rows = partial(requests_to, self.state, site, *bounds)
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
