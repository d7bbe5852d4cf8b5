import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from kodybot.cli import BaseCommand, positive
from kodybot.errors import Failure, WrongCall

_MOST_DAYS = 366


class Command(BaseCommand):
    """Write an HTML report: on a site, on all sites and runs, or on the data study"""

    usage = "[SITE | --study] [-o FILE] [--days N]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--study", action="store_true", help="the totals of todas_data_study")
        add("-o", "-O", "--output", metavar="FILE", help="a file, a folder, or - to print it")
        add("--days", type=positive, default=7, metavar="N", help="what counts as new (default 7)")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.reports.overview import overview
        from kodybot.reports.site import site_report
        from kodybot.reports.study import study_report
        from kodybot.tasks.loader import all_tasks

        self.refuse_arguments(args if opts.study else args[1:])
        if opts.days > _MOST_DAYS:
            raise WrongCall(f"--days is at most {_MOST_DAYS}.")
        config, database = self.config, self.state
        if args:
            client, report = site_report(config, database, args[0], opts.days)
            name = client.replace(":", "-")
        elif opts.study:
            name, report = "study", study_report(config, database)
        else:
            tasks = all_tasks()
            name, report = "overview", overview(config, database, tasks, opts.days)
        today = datetime.fromtimestamp(database.now(), config.time_zone).date()
        _write(report.encode(errors="replace"), opts.output, f"report-{name}-{today}.html")


def _write(report: bytes, typed: str | None, usual_name: str) -> None:
    if typed == "-":
        sys.stdout.buffer.write(report)
        return
    path = Path(typed or ".").absolute()
    try:
        if path.is_dir() or (typed or "").endswith("/"):
            path /= usual_name
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        path.write_bytes(report)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    print(path)
