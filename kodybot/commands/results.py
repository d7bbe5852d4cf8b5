import csv
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from kodybot.cli import BaseCommand, day
from kodybot.utils.terminal import json_line, plain
from kodybot.utils.times import minute

if TYPE_CHECKING:
    from kodybot.operations.results import Results
    from kodybot.storage.results import Wanted


class Command(BaseCommand):
    """Print stored items, as their runs exported them; it sends no request

    Examples:
      scrapy results kody_news --since 2027-01-31
      scrapy results kody_page --run last --json
      scrapy results --site shop.se --csv
      scrapy results todas_night_watch --runs
    """

    usage = "[TASK] [--site SITE] [--run ID] [--since DAY] [--until DAY] [--json | --csv] [--runs]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--site", help="a name or an address: the items whose `url` is on that site")
        add("--run", metavar="ID", help="a run's id, scrapyd's job id, or `last`")
        add("--kind", help="such as page, finding or skipped")
        add("--since", type=day, metavar="DAY", help="the first day, in UTC")
        add("--until", type=day, metavar="DAY", help="the last day, in UTC")
        add("--csv", action="store_true", help="print CSV")
        add("--runs", action="store_true", help="list the runs instead, newest first")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.results import Results, for_people

        if args[1:] or (opts.json and opts.csv):
            raise self.usage_error()
        task, results = next(iter(args), None), Results(self.config, self.state)
        if opts.runs:
            return self._list_runs(results, task, opts)
        wanted = results.wanted(task, opts.run, opts.site, opts.kind, opts.since, opts.until)
        if opts.csv:
            return _print_csv(results, wanted)
        found, line = results.all(wanted), None
        for line in (json_line(each.item) for each in found) if opts.json else for_people(found):
            print(line)
        if line is None and not opts.json:
            print(_why_nothing(wanted.task or (opts.run and results.run(opts.run).task)))
        return None

    def _list_runs(self, results: "Results", task: str | None, opts: Namespace) -> None:
        if opts.site or opts.kind or opts.since or opts.until or opts.csv:
            raise self.usage_error("--runs goes with TASK, --run and --json.")
        results.check_task(task)
        runs = (
            [results.run(opts.run, task)] if opts.run else results.runs(task, None, None).values()
        )
        for run in runs:
            said = f"{minute(run.started_at)}  {run.id}  {run.task}: {run.outcome}"
            print(json_line(run.as_json()) if opts.json else plain(said))
        if not runs and not opts.json:
            print("There has been no run.")


def _print_csv(results: "Results", wanted: "Wanted") -> None:
    from kodybot.extensions.csv import as_cell

    columns = results.columns(wanted)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
        write = csv.writer(out).writerow
        for number, each in enumerate(results.all(wanted)):
            if not number:
                write(columns)
            write([as_cell(each.item.get(name)) for name in columns])


def _why_nothing(name: str | None) -> str:
    from kodybot.tasks.loader import task_named

    task = task_named(name) if name else None
    return f"{name} stores nothing." if task and not task.stores_results else "No stored item fits."
