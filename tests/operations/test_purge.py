import random
from dataclasses import asdict
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from sqlalchemy import JSON, Boolean, Text, func, select

from kodybot.config import Config
from kodybot.operations import removal
from kodybot.storage import notices, results
from kodybot.storage.blocks import FAMILIES, Block
from kodybot.storage.opening import open_state
from kodybot.storage.tables import INDEX, STATE
from kodybot.storage.tables.kody import sources
from spiders.kody.source_check import storage as source_storage
from spiders.kody.source_check.items import PageRead, Source
from tests.support.library import Library
from tests.support.stored import ran

KEPT = {"ledger", "paces", "pauses", "asked", "backoffs", "registered", "blocks", "notices"}
PURGED_BY_NAME = {"results", "robots"}
SITES = ("blocked.test", "other.test")


def test_every_table_about_a_site_is_purged_or_known_to_stay():
    for table in (*STATE.tables.values(), *INDEX.tables.values()):
        if "bot" in table.info:
            is_known = table.info["bot"] in FAMILIES or "bot" in table.c
            assert is_known and "site" in table.c, table.name
            assert len(table.primary_key), table.name
        elif {"site", "url"} & set(table.c.keys()):
            assert table.name in KEPT | PURGED_BY_NAME


def made_up_row(table, site):
    def value(column):
        if isinstance(column.type, Text | JSON):
            return site if column.name == "site" else f"https://{site}/"
        return True if isinstance(column.type, Boolean) else SITES.index(site) + 1

    return {column.name: value(column) for column in table.c}


def test_a_site_block_empties_its_own_bots_tables_of_that_site_alone(database):
    state = open_state(database)
    tables = [
        table for table in STATE.sorted_tables if "bot" in table.info and table is not sources
    ]
    with state.writing() as tx:
        for table in tables:
            tx.execute(table.insert(), [made_up_row(table, site) for site in SITES])
    for number, family in enumerate(FAMILIES, 1):
        removal.block(database, state, [Block.of(family, "http://www.blocked.test/", True)])
        with state.reading() as connection:
            for table in tables:
                left = sorted(connection.execute(select(table.c.site)).scalars())
                assert tuple(left) == SITES[table.info["bot"] in FAMILIES[:number] :], table.name
    state.close()


def test_an_answer_drawn_from_a_blocked_page_goes_but_its_date_stays(database):
    state = open_state(database)
    with state.writing() as tx:
        for site in SITES:
            pages = [PageRead(f"https://{site}/firms", "Firms")]
            said = dict.fromkeys(("site_type", "way_in", "how", "judged_by", "checked_at"), "x")
            source = Source(url=f"https://{site}/", pages=pages, **said)
            tx.now = 1
            source_storage.save(tx, [source_storage.Reading(site, source)])
            results.save(tx, [results.row("kody_source_check", asdict(source))])
    pages = ("https://blocked.test/firms", "https://other.test/else")
    _, removed = removal.block(database, state, [Block.of("kody", url) for url in pages])
    assert removed == {"results": 1, "sources": 1, "source_pages": 1}
    with state.reading() as connection:
        left = {
            row.site: (row.read_at, bool(row.answer)) for row in connection.execute(select(sources))
        }
    assert left == {"blocked.test": (1, False), "other.test": (1, True)}
    state.close()


def test_no_copy_stays_in_pages_that_rows_were_moved_out_of(cli):
    config, chance = Config.load(cli.env), random.Random(1)
    state = open_state(config)
    for _ in range(40):
        texts = {
            n: f"secret{n % 5} " * chance.randint(1, 150) for n in chance.sample(range(3000), 200)
        }
        rows = [
            results.row("kody_page", dict(url=f"http://s{n % 5}.test/{n}", kind="page", text=text))
            for n, text in texts.items()
        ]
        with state.writing() as tx:
            results.save(tx, rows)
    removal.block(config, state, [Block.of("kody", "http://s0.test/", True)])
    with state.reading() as connection:
        assert connection.execute(
            select(func.count()).select_from(STATE.tables["results"])
        ).scalar()
    assert cli.files_holding("secret0") == [] != cli.files_holding("secret1")
    state.close()


def test_a_block_waits_only_for_runs_that_may_still_be_on_the_site(database, monkeypatch):
    state, waits = open_state(database), []
    monkeypatch.setattr(removal, "time", SimpleNamespace(sleep=waits.append))
    ran(state, "ended", "done")
    ran(state, "running")
    texts = dict.fromkeys(
        ("token", "bot", "task", "user_agent", "role", "method", "robots_rule"), ""
    )
    # The server's requests belong to no recorded run.
    cases = (("ended", 0, False), ("running", 0, True), ("server", 0, True), ("server", 600, False))
    for number, (run, age, is_waited_for) in enumerate(cases):
        row = dict(texts, site=f"s{number}.test", url="", signed=False, gap=1)
        with state.writing() as tx:
            rows = [dict(row, run=each, at=tx.now - age) for each in (run, "ended")]
            tx.execute_many(STATE.tables["ledger"].insert(), rows)
        waits.clear()
        removal.block(database, state, [Block.of("kody", f"http://{row['site']}/a")])
        assert bool(waits) == is_waited_for


@pytest.mark.parametrize(
    ("received", "due"),
    [("2027-01-31", "2027-02-28"), ("2028-01-30", "2028-02-29"), ("2027-12-15", "2028-01-15")],
)
def test_personal_data_is_due_in_a_calendar_month(received, due):
    def moment(day):
        return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()

    assert notices.due("personal-data", moment(received)) == moment(due)


def test_a_page_block_finds_every_spelling_of_its_address(database):
    library = Library(database)
    spellings = {
        "a.test/caf%C3%A9/menu-2?b=1&a=x+y": ["www.a.test/cafe%CC%81/menu-2/?a=x%20y&b=1&utm_id=1"],
        "a.test/big_sale?b=1&a=2": [
            "a.test/%62ig_sale?b=1&a=2",
            "a.test:80/big_sale;jsessionid=1?a=2&b=1",
        ],
        "a.test/wiki/A:b,c": ["a.test/wiki/A%3Ab,c", "a.test/wiki/A:b,c//?fbclid=1"],
        "a.test/": ["www.a.test/?gclid=1"],
    }
    for blocked, others in spellings.items():
        search = library(*((name, "tram", None) for name in (blocked, *others, "a.test/big_sale")))
        removal.block(database, open_state(database), [Block.of("codai", f"https://{blocked}")])
        assert search("tram") == ["a.test/big_sale"]
