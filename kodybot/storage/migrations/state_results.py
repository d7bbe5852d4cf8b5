"""Results of every run, not only the latest, and runs that are numbered as they begin."""

from typing import Any

from alembic.operations import Operations
from sqlalchemy import JSON, Boolean, Column, Double, Text, bindparam, column, select, table, text

from kodybot.storage.tables.base import Id, key, required
from kodybot.web.urls import resolve, site_of


def upgrade(op: Operations) -> None:
    _rebuild(
        op,
        "runs",
        "run, task, machine, scheduled, started_at, ended_at, counts, error, state",
        "* FROM earlier ORDER BY started_at",
        *map(required, ("run", "task", "machine", "state")),
        Column("job", Text),
        required("scheduled", Boolean),
        required("started_at", Double),
        Column("ended_at", Double),
        required("counts", JSON),
        Column("error", Text),
    )
    op.create_index("runs_by_name", "runs", ["run"], unique=True)
    _rebuild(
        op,
        "results",
        "task, kind, site, url, stored_at, item",
        "*, '' FROM earlier ORDER BY stored_at",
        *map(required, ("run", "task", "kind", "site", "url")),
        Column("final_site", Text),
        Column("final_url", Text),
        required("stored_at", Double),
        required("item", JSON),
    )
    _note_redirects(op)
    for name in ("run", "task", "site", "url"):
        op.create_index(f"results_by_{name}", "results", [name, "id"])
    moved = text("final_site IS NOT NULL")
    op.create_index(
        "results_by_final_site",
        "results",
        ["final_site"],
        sqlite_where=moved,
        postgresql_where=moved,
    )


def _rebuild(op: Operations, name: str, kept: str, rows: str, *columns: Column[Any]) -> None:
    op.execute(f"CREATE TEMPORARY TABLE earlier AS SELECT {kept} FROM {name}")
    op.drop_table(name)
    is_results = name == "results"
    op.create_table(name, key("id", Id), *columns, sqlite_autoincrement=is_results)
    op.execute(f"INSERT INTO {name} ({kept}{', run' * is_results}) SELECT {rows}")
    op.execute("DROP TABLE earlier")


def _note_redirects(op: Operations) -> None:
    names = ("id", "url", "final_site", "final_url")
    results, connection = table("results", column("item", JSON), *map(column, names)), op.get_bind()
    query = select(results.c.id, results.c.url, results.c.item).execution_options(yield_per=200)
    moved = [
        dict(row=number, final_site=site_of(target), final_url=target)
        for number, url, item in connection.execute(query)
        if (target := resolve(item.get("final_url"), "")) and target != url
    ]
    if moved:
        connection.execute(results.update().where(results.c.id == bindparam("row")), moved)
