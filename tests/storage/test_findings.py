from dataclasses import replace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kodybot.config import Config
from kodybot.items.findings import Case
from kodybot.storage import findings
from kodybot.storage.opening import open_state
from kodybot.storage.pauses import night_of
from kodybot.storage.registry import Entry

STORE = "https://a.example/"
PAGES = st.sets(st.sampled_from([f"{STORE}{n}" for n in range(3)]))


def finding(url, **details):
    texts = dict(severity="error", message="m", evidence="e", fix="f") | details
    return Case(url=url, check="c", cause=url, **texts)


def settle(tx, found, checked=(), task="t"):
    tx.now += 1
    [settled] = findings.settle(tx, [findings.Outcome(task, "todas", STORE, found, checked)])
    return {each.url: each.state for each in settled}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(nights=st.lists(st.tuples(PAGES, PAGES), max_size=6))
def test_only_a_check_that_ran_changes_a_finding(cli, nights):
    with open_state(Config.load(cli.env)).writing() as tx:
        tx.execute(findings.findings.delete())
        open_ = set()
        for broken, read in nights:
            seen = broken & read
            assert settle(tx, [*map(finding, seen)], {("c", url) for url in read}) == (
                dict.fromkeys(open_ & read, "resolved")
                | {url: "open" if url in open_ else "new" for url in seen}
            )
            open_ = (open_ - read) | seen


def test_a_warning_that_turns_into_an_error_is_new_once(database):
    with open_state(database).writing() as tx:
        seen = [("warning", "audit"), ("error", "watch")] * 2
        states = [settle(tx, [finding(STORE, severity=s)], task=task)[STORE] for s, task in seen]
        assert states == ["new", "new", "open", "open"]


def test_a_mute_covers_its_page_and_its_days(cli):
    outcome = findings.Outcome(
        "t", "todas", STORE, [finding(f"{STORE}a"), finding(f"{STORE}b")], ()
    )
    with open_state(Config.load(cli.env)).writing() as tx:
        findings.mute(tx, STORE, "c", f"{STORE}a", tx.now + 10)
        assert [each.url for each in findings.settle(tx, [outcome])[0]] == [f"{STORE}b"]
        assert len(findings.settle(replace(tx, now=tx.now + 11), [outcome])[0]) == 2


@given(started=st.integers(1_790_000_000, 1_830_000_000))
def test_a_trial_covers_fourteen_nights_whenever_it_starts(started):
    store = Entry("store", STORE, status="trial", trial_started_at=started)
    hours = (started + hour * 3600 for hour in range(20 * 24))
    assert len({night_of(now) for now in hours if not store.trial_is_over(now)}) == 14
