"""What a release stored opens whole.

Each archive in `format1/` is a data folder that commit 4ba3c9e filled from sample sites, with what
its commands then printed (`printed.json`) and, for PostgreSQL, a `dump.sql`. They are never remade.
"""

import json
import tarfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import MetaData, create_engine, func, select

from kodybot.storage.database import parse_url
from kodybot.storage.opening import open_state
from kodybot.storage.tables.removal import notices
from tests.support.serving import serving
from tests.support.signatures import DIRECTORY, vouched_for
from tests.support.wire import page

ARCHIVES = Path(__file__).with_name("format1")


@pytest.fixture
def printed(cli, database):
    """Unpacks the folder, and puts the clock an hour after it was made."""
    url = cli.env.get("KODYBOT_DATABASE_URL")
    with tarfile.open(ARCHIVES / f"{'postgresql' if url else 'sqlite'}.tar.gz") as archive:
        archive.extractall(cli.home, filter="data")
    if url:
        with psycopg.connect(url) as connection:
            connection.execute((cli.home / "dump.sql").read_text())
    printed = json.loads((cli.home / "printed.json").read_text())
    made = datetime.fromisoformat(printed["ledger shop.example"][-1]["at"]).timestamp()
    cli.move_clock(hours=(made - time.time()) / 3600 + 1)
    return printed


def row_counts(config):
    engine, tables = create_engine(parse_url(config.database_url)), MetaData()
    tables.reflect(engine)
    with engine.connect() as connection:
        counts = {
            name: connection.scalar(select(func.count()).select_from(table))
            for name, table in tables.tables.items()
        }
    engine.dispose()
    return counts


def test_format_1_prints_what_it_did(cli, database, printed):
    before = row_counts(database)
    for call, rows in printed.items():
        # PostgreSQL's own clock decides whether a request is overdue.
        ignored = {"state"} if call.startswith("notices") else set()
        # Quotes no longer begin with a repeat of the title.
        rows = [
            {**row, "quote": row["quote"].removeprefix("Podul\n")} if "quote" in row else row
            for row in rows
        ]
        now = cli.run(*call.split(), "--json").lines
        if call.startswith("findings"):
            # Two tasks had each found the same two faults, and KodyBot had no findings.
            kody = [row for row in now if row["task"].startswith("kody")]
            assert {row["url"].split("/")[3] for row in kody} == {"gone", "missing", "dead-advert"}
            now = [row for row in now if row not in kody]
            price, _, robots, earlier = rows
            rows = [price, robots | {"first_seen": earlier["first_seen"], "state": "open"}]
        assert len(now) == len(rows), call
        for old, new in zip(rows, now, strict=True):
            names = old.keys() - ignored
            assert {name: new[name] for name in names} == {name: old[name] for name in names}, call
    after = row_counts(database)
    # It was derived from the pages, and has been made again in another form.
    before.pop("page_terms", None)
    assert {name: after[name] for name in before if after[name] < before[name]} == {}
    assert "no breach" in cli.run("audit").out
    stored = cli.run("results", "--json").lines
    assert len(stored) == before["results"] and {item["run"] for item in stored} == {None}
    assert "Kunde" in [item.get("title") for item in stored]
    assert len(cli.run("results", "--runs", "--json").lines) == before["runs"]


def test_format_1_still_knows_where_an_address_redirects(cli, printed):
    [damsons] = printed["search damson"]
    cli.run("block", damsons["url"].replace("/damsons", "/vechi"), "--bot", "codai")
    assert cli.run("search", "damson", "--json").lines == []


def test_format_1_is_searched_the_new_way_and_takes_new_pages_and_blocks(cli, serve, printed):
    [bridge], [damsons] = printed["search podul"], printed["search damson"]
    cli.run("block", damsons["url"], "--bot", "codai")
    assert set(cli.files_holding("sharp jam")) <= {"printed.json", "dump.sql"}
    site = serve({"/": page("Podurile se repară în iunie și nu mai sunt închise.")})
    cli.crawl("codai_crawler", site.url)
    found = cli.run("search", "podurilor", "--json").lines
    assert {each["url"] for each in found} == {bridge["url"], f"{site.url}/"}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_format_1_still_leaves_a_busy_site_alone(cli, serve, printed):
    site = serve({}, name="busy.example")
    assert "left alone until" in cli.crawl("codai_crawler", site.url).item["reason"]
    assert site.seen == []


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_format_1_still_reports_a_dead_link(cli, printed):
    report = cli.run("report", "kunde.example", "-o", "-").out
    assert "/gone" in report and "3 things to fix." in report
    assert "Something to fix on 2 of" in cli.run("report", "-o", "-").out


def test_format_1_gives_no_number_twice_and_signs_for_every_key_in_its_directory(
    cli, database, printed
):
    with closing(open_state(database)) as state, state.writing() as tx:
        tx.execute(notices.delete())
    assert cli.run("notices", "add", "a.test", "--kind", "removal", "--json").lines[0]["id"] == 3
    new, old, _ = (key["kid"] for key in cli.run("keys", "--rotate", "--json").lines[0]["keys"])
    with serving(cli) as server:
        directory = server.http.get(DIRECTORY, headers={"Host": "portal.todas.se"})
    assert [key["kid"] for key in directory.json()["keys"]] == [new, old]
    assert vouched_for("portal.todas.se", directory) == [new, old]


def test_format_1_keeps_its_queue_of_alerts_and_takes_clients(cli, serve, database, printed):
    engine = create_engine(parse_url(database.database_url))
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM alerts")
        connection.exec_driver_sql(
            "INSERT INTO alerts (event, ref, at) SELECT 'new', CAST(id AS text), first_seen"
            " FROM findings WHERE resolved_at IS NULL"
        )
    engine.dispose()
    chat = serve({"*": "ok"})
    cli.env["KODYBOT_WEBHOOK_URL"] = chat.url
    cli.run("alerts")
    first = next(f for f in cli.run("findings", "--json").lines if f["task"].startswith("todas"))
    assert first["check"] in "".join(str(seen.body) for seen in chat.seen)
    cli.run("sites", "set", first["subject"], "--client", "Fjord")
    cli.run("findings", "ack", first["id"], "--note", "Known")
    [listed] = cli.run("findings", "--client", "Fjord", "--state", "acknowledged", "--json").lines
    assert (listed["id"], listed["note"]) == (first["id"], "Known")
