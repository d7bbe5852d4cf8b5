"""Looks again at findings, through the task that found each, and says what became of them."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kodybot.errors import WrongCall
from kodybot.items.base import Item, Skipped
from kodybot.operations.findings import Filter, Listed, headline, matching, numbered
from kodybot.storage import findings
from kodybot.storage.database import Database
from kodybot.tasks.arguments import address
from kodybot.tasks.clients import ClientTask, Recheck
from kodybot.tasks.loader import all_tasks, task_named
from kodybot.utils.terminal import count, plain, sentence
from kodybot.web.canonical import page_key
from kodybot.web.urls import redact

Crawl = Callable[..., list[Item]]

_MOST_PAGES, _AT_ONCE = 25, 4


def recheck(database: Database, typed: list[str], crawl: Crawl) -> Iterator[str]:
    """A number stands for a finding on all its pages, and an address for all findings there."""
    chosen = [each for named in dict.fromkeys(typed) for each in _chosen(database, named)]
    runs: dict[tuple[str, str], dict[int, Any]] = {}
    for _, cases in chosen:
        for case in cases:
            runs.setdefault((case.task, case.subject), {})[case.id] = case
    # Here, as tasks are not to be imported by several threads at once.
    all_tasks()
    began, reasons = database.now(), dict[int, str]()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for each in pool.map(lambda run: _run(database, [*run.values()], crawl), runs.values()):
            reasons |= each
    with database.reading() as connection:
        sites = {case.site for _, cases in chosen for case in cases}
        now = {row.id: row for row in findings.history(connection, sites)}
    for listed, cases in chosen:
        yield _verdict(listed, [now[c.id] for c in cases if c.id in now], began, reasons)
    subjects = {subject for _, subject in runs}
    for subject in sorted(subjects):
        yield from (f"New: {headline(e)}" for e in matching(database, Filter(subject, since=began)))


def _chosen(database: Database, typed: str) -> list[tuple[Listed, list[Any]]]:
    if typed.isdecimal():
        [listed] = numbered(database, [typed])
        if listed.cause.ended:
            raise WrongCall(f"Finding {typed} is resolved already.")
        return [(listed, listed.cause.current)]
    page, found = page_key(redact(url := address(typed))), []
    open_ = matching(database, Filter(url))
    with database.reading() as connection:
        linked = findings.LinkedFrom(connection, (c for each in open_ for c in each.cause.current))
    for listed in open_:
        cases = [c for c in listed.cause.current if page in map(page_key, (c.url, *linked(c)))]
        found += [(listed, cases)] if cases else []
    if not found:
        raise WrongCall(f"No finding is open on {redact(url)}. `scrapy findings` lists them.")
    return found


def _run(database: Database, cases: list[Any], crawl: Crawl) -> dict[int, str]:
    """For each case, why it might not have been looked at."""
    task, subject = task_named(name := cases[0].task), cases[0].subject
    with database.reading() as connection:
        linked = findings.LinkedFrom(connection, cases)
    sources = [page for case in cases for page in linked(case)]
    wanted = Recheck([(c.check, c.url) for c in cases], [*dict.fromkeys(sources)][:_MOST_PAGES])
    if not (task and issubclass(task, ClientTask)):
        return {case.id: f"it is looked at when {name} next runs" for case in cases}
    try:
        items = crawl(name, **task.to_recheck(subject, wanted), _recheck=json.dumps(wanted))
    except WrongCall as error:
        return {case.id: str(error) for case in cases}
    skipped = {item.url: item.reason for item in items if isinstance(item, Skipped)}
    usual = next(iter(skipped.values()), task.why_not_rechecked)
    return {case.id: skipped.get(case.url, usual) for case in cases}


def _verdict(listed: Listed, cases: list[Any], began: float, reasons: dict[int, str]) -> str:
    left = [case for case in cases if not case.resolved_at]
    seen = [case for case in left if case.last_seen >= began]
    if not left:
        others = len(set(listed.cause.pages) - {case.url for case in cases})
        rest = f" It is still open on {count(others, 'other page')}." if others else ""
        return f"Resolved: {headline(listed)}{rest}"
    case = (seen or left)[0]
    pages = f" (on {len(left):,} of {len(cases):,} pages)" if cases[1:] else ""
    said = case.evidence if seen else sentence(reasons[case.id])
    return "\n    ".join(
        (
            f"{'Still open' if seen else 'Not known'}{pages}: {headline(listed)}",
            case.url,
            plain(said),
        )
    )
