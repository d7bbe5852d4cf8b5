from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime, time
from functools import partial

from kodybot.cli import BaseCommand, day
from kodybot.errors import WrongCall
from kodybot.utils.terminal import json_line
from kodybot.utils.times import iso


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
        if opts.since and opts.until and opts.since > opts.until:
            raise WrongCall("--since is after --until.")
        site = site_named(args[0])
        since = opts.since and datetime.combine(opts.since, time.min, UTC).timestamp()
        before = opts.until and datetime.combine(opts.until, time.max, UTC).timestamp()
        rows = partial(requests_to, self.state, site, since, before)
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
