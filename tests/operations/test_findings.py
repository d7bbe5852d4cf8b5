import random

import pytest
from sqlalchemy import event

from kodybot.errors import WrongCall
from kodybot.items.findings import OUTAGE
from kodybot.operations import findings, sites
from kodybot.storage import findings as stored
from kodybot.storage.causes import TEXTS, may_join_open
from kodybot.storage.opening import open_state
from kodybot.storage.tables import verdicts
from kodybot.storage.tables.kody import link_places
from kodybot.web.urls import site_of
from tests.support.stored import SHOP, finding, found

OTHER = "https://other.example/"


def test_a_listing_takes_as_many_queries_for_many_findings_as_for_one(database):
    state, asked, counts = open_state(database), [], []
    place = dict(site="", seen_at=0, url=f"{SHOP}0")
    with state.writing() as tx:
        places = ((SHOP, f"{SHOP}b"), (SHOP, f"{SHOP}a"), (SHOP, ""), (OTHER, f"{OTHER}c"))
        rows = [dict(place, digest=page, subject=subject, page=page) for subject, page in places]
        tx.execute_many(link_places.insert(), rows)
    event.listen(state._engine, "before_cursor_execute", lambda *call: asked.append(call))
    for count in (1, 30):
        found(state, *(finding(f"check-{n:02}", str(n)) for n in range(count)))
        asked.clear()
        records = findings.listing(state, findings.matching(state, findings.Filter()))
        counts.append(len(asked))
    assert counts[0] == counts[1]
    assert [each["found_on"] for each in records] == [[f"{SHOP}a", f"{SHOP}b"], *[[]] * 29]


def test_a_number_is_looked_up_in_its_own_sites_history_alone(database, monkeypatch):
    state, read, history = open_state(database), [], stored.history
    found(state, finding(path="a"), finding(path="b"))
    found(state, finding(site=OTHER), site=OTHER)
    monkeypatch.setattr(stored, "history", lambda c, sites: read.append(sites) or history(c, sites))
    [listed] = findings.numbered(state, ["2", "1"])
    assert (listed.cause.pages, read) == ([f"{SHOP}a", f"{SHOP}b"], [{"shop.example"}])
    for number in ("4", "9" * 18, "9" * 30, "x", "²"):
        with pytest.raises(WrongCall, match="No finding has the number"):
            findings.numbered(state, [number])


def test_leaving_history_unread_changes_no_open_finding(database):
    state, chance, rows = open_state(database), random.Random(1), []
    with state.writing() as tx:
        for n in range(40):
            hosts = [f"https://s{n}.example/", *[f"https://s{n}.test/"] * (n % 2)]
            sites.add(tx, hosts[0], "todas", None, dict(status="connected", hosts=hosts[1:]))
            for _ in range(25):
                subject, began = chance.choice(hosts), chance.randrange(1, 100)
                case = finding(path=str(chance.randrange(6)), site=subject)
                row = {name: getattr(case, name) for name in TEXTS}
                row |= dict(subject=subject, site=site_of(subject), task="", first_seen=began)
                row |= dict(
                    last_seen=began,
                    bot=chance.choice(("kody", "todas")),
                    cause=chance.choice((OUTAGE, *"abcdefgh")),
                    status=chance.choice((404, 500, *[None] * 10)),
                    resolved_at=began + chance.randrange(1, 30) if chance.random() > 0.1 else None,
                )
                rows.append(row)
        tx.execute_many(verdicts.findings.insert(), rows)

    def open_cases(**wanted):
        listed = findings.matching(state, findings.Filter(**wanted))
        return [each.cause.cases for each in listed if not each.cause.ended]

    for site in (None, "s3.example", "s4.example"):
        assert open_cases(site=site) == open_cases(site=site, states=("open", "resolved")) != []
    with state.reading() as connection:
        assert len(stored.history(connection, None, may_join_open((), ()))) < len(rows) * 0.7
