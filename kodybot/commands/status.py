from argparse import Namespace
from typing import TYPE_CHECKING

from kodybot.cli import BaseCommand
from kodybot.errors import FAILED
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso, minute

if TYPE_CHECKING:
    from kodybot.operations.status import Status


class Command(BaseCommand):
    """Show each task's last run; exit 1 if one is failing or overdue"""

    prints_json = True

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import verdicts
        from kodybot.operations.status import statuses
        from kodybot.tasks.loader import all_tasks

        self.refuse_arguments(args)
        found = list(statuses(self.config, self.state, all_tasks()))
        width = max((len(each.task) for each in found), default=0)
        for each in found:
            print(_as_json(each) if opts.json else f"{each.task:<{width}}  {_as_text(each)}")
        if unwell := sum(bool(each.failure or each.overdue_since) for each in found):
            self.exitcode = FAILED
        if not opts.json:
            with self.state.reading() as connection:
                clients = verdicts.current(verdicts.standings(connection, self.state.now()))
            # A client's trouble is news, and no failure of ours.
            has_news = any(client.to_fix or client.doubted_at for client in clients)
            if has_news:
                print(f"{verdicts.summary(clients)} `scrapy report` shows which.")
            in_order = "All is in order with the tasks." if has_news else "All is in order."
            verdict = f"{count(unwell, 'task')} failing or overdue." if unwell else in_order
            print(verdict if found else "No task has run yet.")


def _health(status: "Status") -> str:
    return "failing" if status.failure else "overdue" if status.overdue_since else "ok"


def _as_text(status: "Status") -> str:
    run, said = status.failure or status.last, "has not run yet"
    if run:
        said = f"{minute(run.started_at)} on {run.machine}: {plain(run.outcome)}"
    late = f"; it was due {minute(status.overdue_since)}" if status.overdue_since else ""
    return f"{_health(status):<7}  {said}{late}"


def _as_json(status: "Status") -> str:
    last = status.last and status.last.as_json()
    due = status.overdue_since and iso(status.overdue_since)
    return json_line(
        {"task": status.task, "health": _health(status), "overdue_since": due, "last_run": last}
    )
