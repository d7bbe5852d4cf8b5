"""The ledger in words that can be sent to a site's owner."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Any

from kodybot.operations.pruning import LEDGER_KEPT
from kodybot.tasks.loader import purpose, task_named
from kodybot.utils.terminal import count
from kodybot.utils.times import iso

Rows = Iterable[dict[str, Any]]


def letter(
    site: str, rows: Callable[[], Rows], since: date | None, until: date | None
) -> Iterator[str]:
    """`rows` is read twice, for the summary and for the list, so that neither is held in memory."""
    period = "".join(
        (f" from {since}" * bool(since), f" up to and including {until}" * bool(until))
    )
    if since and since == until:
        period = f" on {since}"
    tally, agents = Counter[str](), dict[str, dict[str, None]]()
    for row in rows():
        tally[row["task"]] += 1
        agents.setdefault(row["task"], {})[row["user_agent"]] = None
    if not tally:
        yield f"Our bots made no request to {site}{period}."
        yield f"Every request is recorded before it is sent, and kept for {LEDGER_KEPT.days} days."
        return
    yield f"Our bots made {count(tally.total(), 'request')} to {site}{period}."
    for name, number in tally.items():
        task = task_named(name)
        yield f"\n{count(number, 'request')} for {name}. {purpose(task) if task else ''}".rstrip()
        for agent in agents[name]:
            yield (
                f"  In your log as: {agent}"
                if agent
                else "  Our vendor's browsers do not carry our name."
            )
    yield "\nEach request, with the time in UTC and what your server answered:\n"
    yield from map(_line, rows())


def _line(row: dict[str, Any]) -> str:
    note = row["error"] or ("" if row["ended_at"] else "no answer is recorded")
    if row["role"] == "vendor":
        note = "handed to our vendor"
    when, who = iso(row["at"])[:19].replace("T", " "), f"{row['token']} ({row['task']})"
    line = f"{when}  {who}  {row['status'] or '---'} {row['method']} {row['url']}"
    return f"{line}  ({note})" if note else line
