import pytest
from sqlalchemy import event

from kodybot.errors import WrongCall
from kodybot.operations import findings
from kodybot.storage import findings as stored
from kodybot.storage.opening import open_state
from kodybot.storage.tables.kody import link_places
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
