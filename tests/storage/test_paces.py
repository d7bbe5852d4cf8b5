import random
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import pytest

from kodybot.storage import clock, locks, paces, pauses
from kodybot.storage.opening import open_state

ENTRY = dict.fromkeys(
    ("task", "user_agent", "role", "method", "url", "robots_rule", "bot", "run"), ""
) | {"gap": 1, "signed": False}


def claim(run, gap):
    return paces.LeaseRequest(run, "a.test", "Bot", paces.PAGES, gap, 0, lease=5, entry=ENTRY)


def wait(tx, seconds):
    tx.now += seconds
    tx.uptime += seconds


def test_in_any_order_of_claims_deaths_and_clock_steps_the_longer_gap_holds(database):
    chance, exchanges, ending = random.Random(1), [], None
    with open_state(database).writing() as tx:
        for _ in range(1500):
            wait(tx, chance.expovariate(4))
            if chance.random() < 0.05:
                tx.now += chance.choice((-1, 1)) * chance.choice((0.3, 2, 3600))
            if ending and tx.uptime >= exchanges[-1][1]:
                paces.release(tx, [paces.Outcome(ending, tx.local_now, 200, None)])
                ending = None
            claims = [claim(run, chance.choice((0.25, 1, 3))) for run in chance.sample("abc", 2)]
            paces.claim(tx, claims)
            for granted in (each for each in claims if each.ticket):
                exchanges.append((tx.uptime, tx.uptime + chance.uniform(0, 4), granted.gap))
                ending = granted if chance.random() < 0.9 else None
    assert len(exchanges) > 50
    for (_, end, gap), (start, _, next_gap) in pairwise(exchanges):
        assert start - end >= max(gap, next_gap) - 1e-6
    assert max(b[0] - a[0] for a, b in pairwise(exchanges)) < 12


@pytest.mark.parametrize("step", [-3600, 3600])
def test_another_machine_keeps_its_pace_locks_and_pauses_over_a_step(database, monkeypatch, step):
    state, lock = open_state(database), locks.LockRequest("job", "theirs")
    with state.writing() as tx, monkeypatch.context() as there:
        there.setattr(clock, "boot", lambda: "elsewhere")
        paces.claim(tx, [first := claim("theirs", 3)])
        paces.release(tx, [paces.Outcome(first, tx.local_now, 200, None)])
        locks.take(tx, [lock])
        pauses.pause(tx, [pauses.Pause("b.test", "Bot", 5)])
    with state.writing() as tx:
        tx.now += step
        tx.clock.observe(tx.now, tx.local_now)
        ours, paused = claim("ours", 3), replace(claim("ours", 1), site="b.test")
        pace, pause = paces.claim(tx, [ours, paused])
        assert 1 < pace.wait <= 3.001 and 3 < pause.wait <= 5.001
        assert locks.take(tx, [lock._replace(holder="ours")]) != [None]
        wait(tx, locks.LEASE + 1)
        paces.claim(tx, [ours, paused])
        assert ours.ticket and paused.ticket
        assert locks.take(tx, [lock._replace(holder="ours")]) == [None]


def test_the_run_that_waited_goes_next(database):
    with open_state(database).writing() as tx:
        first = claim("busy", 1)
        paces.claim(tx, [first, claim("patient", 1)])
        paces.release(tx, [paces.Outcome(first, tx.local_now, 200, None)])
        wait(tx, 1.01)
        busy, patient = claim("busy", 1), claim("patient", 1)
        paces.claim(tx, [busy, patient])
    assert patient.ticket and not busy.ticket


def test_the_wait_budget_runs_from_noon_to_noon_in_stockholm(database):
    moments = [
        ("2027-07-01T12:00+02:00", 60, True),
        ("2027-07-02T03:00+02:00", 59, True),
        ("2027-07-02T11:59+02:00", 2, False),
        ("2027-07-02T11:59+02:00", 1, True),
        ("2027-07-02T12:00+02:00", 60, True),
    ]
    with open_state(database).writing() as tx:
        for moment, seconds, granted in moments:
            tx.now = datetime.fromisoformat(moment).timestamp()
            assert pauses.pause(tx, [pauses.Pause("a.test", "Bot", seconds)]) == [granted]
