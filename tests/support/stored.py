"""Puts findings, results and runs in a database, through the code that runs store them with."""

from dataclasses import asdict

from kodybot.items.findings import Case
from kodybot.storage import findings, results, runs

SHOP = "https://shop.example/"


def finding(check="page-broken", path="", severity="error", site=SHOP, **texts):
    texts = {"message": f"About {check}.", "evidence": "It said so.", "fix": "Mend it."} | texts
    return Case(url=site + path, check=check, severity=severity, **{"cause": check} | texts)


def found(state, *listed, site=SHOP, checked=(), days_ago=0, task="todas_night_watch"):
    """Findings of the `checked` checks that are not listed are resolved."""
    everywhere = {(check, findings.EVERY_PAGE) for check in checked}
    with state.writing() as tx:
        tx.now -= days_ago * 86400
        findings.settle(tx, [findings.Outcome(task, "todas", site, list(listed), everywhere)])


def kept(state, task, *items, days_ago=0):
    rows = [results.row(task, asdict(each)) for each in items]
    with state.writing() as tx:
        tx.now -= days_ago * 86400
        results.save(tx, rows)


def ran(state, run, ending=None, task="todas_night_watch", scheduled=True, error=None):
    """Without an ending, the run has no heartbeat either, as if it had been killed."""
    with state.writing() as tx:
        runs.begin(tx, [runs.Start(run, task, scheduled)])
        if ending:
            runs.end(tx, run, ending, {}, error)
