import sys
import types

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, Text, inspect, select

from kodybot.codai import frontier
from kodybot.errors import StorageError
from kodybot.storage import migrations, tables
from kodybot.storage.database import Database, parse_url
from kodybot.storage.opening import migrate, open_state
from tests.support.library import Library


def test_the_migrations_lead_to_todays_tables(database):
    database.folder()
    with Database(parse_url(database.database_url), "state").writing() as tx:
        for name, schema in (("state", tables.STATE), ("index", tables.INDEX)):
            migrate(tx.connection, migrations.HISTORY[name])
            options = {
                "include_name": lambda n, kind, _, s=schema: kind != "table" or n in s.tables
            }
            context = MigrationContext.configure(tx.connection, opts=options)
            assert compare_metadata(context, schema) == []
        assert not inspect(tx.connection).has_table("page_terms")


def test_an_upgrade_files_each_page_under_the_day_that_it_states(database):
    url = parse_url(database.database_url)
    if url.drivername == "sqlite":
        url = url.set(database=str(database.folder() / "kodybot.index.sqlite3"))
    with Database(url, "index").writing() as tx:
        migrate(tx.connection, ["index_pages"])
        for statement in (
            "CREATE TABLE index_version AS SELECT 1 AS version",
            "INSERT INTO pages VALUES (1, 'https://a.test/', 'a.test', 'a.test', '', 'en',"
            " '2026-03-15T00:30:00+02:00', 1773527400, 1, 1, 1, 1, NULL, NULL, 'A tram.')",
        ):
            tx.connection.exec_driver_sql(statement)
    assert Library(database).search("tram", since="2026-03-15", until="2026-03-15") == ["a.test/"]


def test_an_upgrade_keeps_what_was_stored_and_an_older_program_stays_out(database, monkeypatch):
    with open_state(database).writing() as tx:
        frontier.add(tx, [("a.test", ["https://a.test/"])])
    step = types.SimpleNamespace(upgrade=lambda op: op.add_column("frontier", Column("new", Text)))
    with monkeypatch.context() as newer:
        newer.setitem(sys.modules, f"{migrations.__name__}.later", step)
        newer.setitem(migrations.HISTORY, "state", (*migrations.HISTORY["state"], "later"))
        with open_state(database).reading() as connection:
            assert inspect(connection).get_columns("frontier")[-1]["name"] == "new"
            assert connection.scalar(select(tables.codai.frontier.c.url)) == "https://a.test/"
    with pytest.raises(StorageError, match="newer"):
        open_state(database)


def test_simultaneous_first_runs_all_succeed(cli, database):
    commands = [("ledger", "a.test", "--json"), ("search", "x", "--json")] * 3
    assert [run.wait().err for run in [cli.start(*command) for command in commands]] == [""] * 6
