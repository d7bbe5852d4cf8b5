import json
from dataclasses import fields, is_dataclass
from typing import Annotated, get_args, get_origin, get_type_hints

import pytest
from sqlalchemy import func, select

from kodybot.demo.server import text_file
from kodybot.items.limits import within_limits
from kodybot.operations.audit import parts
from kodybot.operations.audit.requests import audit_ledger
from kodybot.operations.audit.stored import _is_exactly, audit_index, audit_results
from kodybot.storage import blocks
from kodybot.storage.opening import open_index, open_state
from kodybot.storage.results import row as as_row
from kodybot.storage.results import save
from kodybot.storage.tables.codai import pages
from kodybot.storage.tables.core import ledger, results
from kodybot.tasks.loader import all_tasks
from tests.support.wire import page


@pytest.fixture
def site(cli, serve, database):
    """A site that three tasks have visited, as they should."""
    site = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /closed"), "*": page("Words")})
    tasks = ("kody_link_check", "codai_crawler", "todas_ranking_pages")
    for run in [cli.start_crawl(task, f"{site.url}/a", f"{site.url}/b") for task in tasks]:
        run.wait()
    return site


def test_each_planted_breach_is_found(cli, site, database):
    assert cli.run("audit").out.endswith("no breach.\n")
    state, tasks = open_state(database), all_tasks()

    def row(task, path):
        return (ledger.c.task == task) & (ledger.c.url == site.url + path)

    def change(task, path, **values):
        return ledger.update().where(row(task, path)).values(values)

    link, lasare = "kody_link_check", "todas_ranking_pages"
    with state.reading() as connection:
        ended = connection.scalar(select(ledger.c.ended_at).where(row(lasare, "/a")))
        stored = connection.scalar(select(results.c.item).filter_by(task=lasare).limit(1))
    planted = [
        ("pace", change(lasare, "/b", at=ended + 0.9, gap=0)),
        ("method", change(link, "/b", method="POST")),
        ("name", change(link, "/b", user_agent="Googlebot")),
        ("policy", change(link, "/b", word="other")),
        ("signature", change(lasare, "/b", signed=False)),
        ("robots", change(link, "/b", url=f"{site.url}/closed")),
        ("robots", change(link, "/b", robots_rule="does not apply")),
        ("robots", change(link, "/b", at=ledger.c.at + 90_000)),
        ("robots", ledger.delete().where(row(link, "/robots.txt"))),
        ("repeat", change(link, "/b", url=f"{site.url}/a")),
        ("busy", change(link, "/a", status=429)),
        ("ledger", change(link, "/b", url=f"{site.url}/b?token=abc")),
        ("kept", results.update().filter_by(task=link).values(item={"kind": "link", "text": "x"})),
        ("kept", results.update().filter_by(task=lasare).values(task="codai_fetch")),
    ]
    for extra in ({"title": "x" * 301}, {"body": "x"}):
        planted.append(
            ("kept", results.update().filter_by(task=lasare).values(item=stored | extra))
        )
    # Each is rolled back before the next, as `reading` never commits.
    for rule, statement in planted:
        with state.reading() as connection:
            if state.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            connection.execute(statement)
            found = [
                *audit_ledger(connection, tasks, blocks.Blocklist(state), 0),
                *audit_results(connection, tasks, blocks.Blocklist(state)),
            ]
            assert {breach.rule for breach in found} == {rule}

    with open_index(database).writing() as tx:
        tx.execute(pages.update().values(text="x" * 60_001))
        assert {each.rule for each in audit_index(tx.connection, blocks.Blocklist(state))} == {
            "kept"
        }
    with state.writing() as tx:
        tx.now -= 3600
        blocks.add(tx, [blocks.Block.of("kody", f"{site.url}/a")])
    breaches = cli.run("audit", "--json", code=3).lines
    assert [each["task"] for each in breaches if each["rule"] == "block"] == [link, link]


def test_an_audit_in_many_parts_finds_the_same(database, monkeypatch):
    texts = dict.fromkeys(
        ("token", "bot", "run", "user_agent", "role", "method", "robots_rule"), ""
    )
    row = dict(texts, at=1, task="unknown", signed=False, gap=1)
    with open_state(database).writing() as tx:
        sites = [f"{n * n % 11}.test" for n in range(40)]
        tx.execute_many(ledger.insert(), [dict(row, site=s, url=f"https://{s}/") for s in sites])
        item = dict(kind="skipped", url="https://a.test/", reason="why")
        save(tx, [as_row("kody_page", item | {"reason": "x" * n}) for n in range(495, 506)])
    requests, whole = parts.audit(database)
    whole = list(whole)
    assert (requests, [each.rule for each in whole]) == (40, ["policy"] * 40 + ["kept"] * 5)
    monkeypatch.setattr(parts, "REQUESTS_A_PART", 5)
    monkeypatch.setattr(parts, "RESULTS_A_PART", 2)
    for workers in (2, 8):
        monkeypatch.setattr(parts, "_WORKERS", workers)
        assert list(parts.audit(database)[1]) == whole


def fullest(hint):
    if is_dataclass(hint):
        hints = get_type_hints(hint, include_extras=True)
        return hint(**{each.name: fullest(hints[each.name]) for each in fields(hint) if each.init})
    if get_origin(hint) is not Annotated:
        return fullest(get_args(hint)[0]) if get_args(hint) else hint(1)
    inner, limit = get_args(hint)
    return "ă" * limit.length if inner is str else [fullest(get_args(inner)[0])]


def test_the_fullest_item_of_each_kind_is_no_breach():
    for task in all_tasks().values():
        for type_ in task.item_types():
            record = vars(within_limits(fullest(type_)))
            record |= dict.fromkeys(record.keys() & task.withholds)
            assert _is_exactly(task, record["kind"], json.dumps(record, default=vars))


def test_old_rows_are_pruned_and_the_rest_stay(cli, site, database):
    state = open_state(database)
    with state.writing() as tx:
        for table, column, days in ((ledger, "at", 401), (results, "stored_at", 91)):
            for task, age in (("kody_link_check", days), ("todas_ranking_pages", days - 2)):
                tx.execute(
                    table.update().filter_by(task=task).values({column: tx.now - age * 86400})
                )
    assert cli.run("prune").out == ""
    with state.reading() as connection:
        for table in (ledger, results):
            left = dict(
                connection.execute(select(table.c.task, func.count()).group_by(table.c.task)).all()
            )
            assert "kody_link_check" not in left and left["todas_ranking_pages"] >= 2
