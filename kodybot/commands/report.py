import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kodybot.cli import BaseCommand, positive
from kodybot.config import LANGUAGES
from kodybot.errors import WrongCall
from kodybot.utils.files import writing_to

_USUAL_DAYS, _MOST_DAYS = 7, 366


class Command(BaseCommand):
    """Write HTML reports: on a client, on all clients and runs, or on the data study"""

    usage = "[CLIENT | SITE | --all | --study] [-o FILE] [--days N | --month M] [--language L]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_mutually_exclusive_group().add_argument
        add("--all", action="store_true", help="each client's and a linked overview, in a folder")
        add("--study", action="store_true", help="the totals of todas_data_study")
        add = parser.add_mutually_exclusive_group().add_argument
        add("--days", type=positive, metavar="N", help=f"what counts as new ({_USUAL_DAYS})")
        add("--month", metavar="M", help="sum up a month: last, this or YYYY-MM")
        add = parser.add_argument
        add("--language", type=str.lower, choices=LANGUAGES, help="in place of the client's own")
        add("-o", "-O", "--output", metavar="FILE", help="a file, a folder, or - to print it")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.reports.client import client_report, sites_named
        from kodybot.reports.overview import every_report, file_stem, overview
        from kodybot.reports.period import Period
        from kodybot.reports.study import study_report

        self.refuse_arguments(args if opts.study or opts.all else args[1:])
        if (days := opts.days or _USUAL_DAYS) > _MOST_DAYS:
            raise WrongCall(f"--days is at most {_MOST_DAYS}.")
        if opts.study and (opts.month or opts.language not in (None, "en")):
            raise WrongCall("The study is in English, and covers each store's latest result.")
        if opts.all and (opts.output == "-" or (opts.output or "").endswith(".html")):
            raise WrongCall("--all writes several files, so -o names a folder.")
        config, database = self.config, self.state
        now, zone = database.now(), config.time_zone
        is_month = opts.month is not None
        period = (
            Period.of_month(now, zone, opts.month) if is_month else Period.of_days(now, zone, days)
        )
        when = f"{period.month:%Y-%m}" if period.month else period.day_of(now)
        if opts.all:
            folder = Path(opts.output or f"reports-{when}").absolute()
            for name, report in every_report(config, database, period, opts.language):
                _write(folder / name, report)
            print(folder / name)
            return
        if args:
            with database.reading() as connection:
                name, sites = sites_named(connection, now, args[0])
                report = client_report(config, connection, name, sites, period, opts.language)
        elif opts.study:
            name, report = "study", study_report(config, database)
        else:
            name, report = "overview", overview(config, database, period, opts.language)
        if opts.output == "-":
            sys.stdout.buffer.write(report.encode(errors="replace"))
            return
        path = Path(opts.output or ".").absolute()
        # Unlike Path.is_dir, this never raises, so the write names what is wrong.
        if os.path.isdir(path) or (opts.output or "").endswith("/"):  # noqa: PTH112
            path /= f"report-{file_stem(name)}-{when}.html"
        _write(path, report)
        print(path)


def _write(path: Path, report: str) -> None:
    with writing_to(path):
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        path.write_bytes(report.encode(errors="replace"))
