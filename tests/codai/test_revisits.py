import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.codai import frontier
from kodybot.codai.frontier import Entry, Found
from kodybot.codai.revisits import DAY, HOUR, RedirectChain, outcomes
from kodybot.errors import (
    ConnectionRefused,
    Ending,
    NoSuchHost,
    OwnFailure,
    RobotsUnavailable,
    SiteUnavailable,
    Stalled,
    Unread,
)
from kodybot.storage.opening import open_state
from kodybot.web.canonical import without_tracking
from kodybot.web.page_urls import may_be_page

URL = "https://a.test/page"
NEW = Entry(1, URL, "a.test", is_sitemap=False, depth=0, due_at=0)


def after(digests, unread=None, entry=NEW):
    for digest in digests:
        [(_, entry)] = outcomes(RedirectChain([entry], named=False, digest=digest), unread, now=0)
    return entry


@pytest.mark.parametrize(
    ("digests", "due_in"),
    [([1], DAY), ([1, 1], 2 * DAY), ([1, 2], DAY / 2), ([1] * 9, 30 * DAY), (range(1, 9), HOUR)],
)
def test_a_page_is_revisited_by_how_often_it_changes(digests, due_in):
    assert after(digests).due_at == due_in


def test_failures_are_tried_ever_more_rarely_and_explain_only_a_page_that_is_out():
    failure = Unread("it answered 500", 500)
    never_read, indexed = after([None] * 3, failure), after([None], failure, after([7]))
    assert (never_read.due_at, never_read.reason) == (4 * HOUR, "it answered 500")
    assert (indexed.due_at, indexed.digest, indexed.reason) == (HOUR, 7, None)


def test_a_newer_lastmod_makes_a_page_due(database):
    with open_state(database).writing() as tx:
        [entry] = frontier.take(tx, [(Found("a.test", [URL]), 0)])
        turn = frontier.WorkRequest("a.test", "codai-crawler", tx.now + 1)
        visits = outcomes(RedirectChain([entry], named=False, digest=1), None, tx.now)
        frontier.finish(tx, [frontier.Report(turn, visits, [])])
        for lastmod, due in (("2001-01-01", False), ("soon", False), ("2999-01-01", True)):
            frontier.add(tx, [Found("a.test", {URL: lastmod})])
            assert frontier.has_due(tx, [turn]) == [due]


@given(st.lists(st.sampled_from(["id=1", "q=utm_x", "utm_source=a", "GCLID=b", "page"])))
def test_only_tracking_parameters_are_dropped(parts):
    kept = "&".join(part for part in parts if not part.startswith(("utm", "GCLID")))
    assert without_tracking(f"{URL}?{'&'.join(parts)}") == f"{URL}?{kept}".rstrip("?")


def test_a_path_that_keeps_repeating_itself_is_not_followed():
    assert may_be_page("https://a.test/2020/01/01/01", "a.test")
    assert not may_be_page("https://a.test" + "/a/b" * 4, "a.test")


def failing(unread, days, entry=None):
    entry = entry or after([7])
    for day in days:
        [(_, entry)] = outcomes(RedirectChain([entry], named=False), unread, now=day * DAY)
    return entry


@pytest.mark.parametrize(
    "unread",
    [
        *(Unread("it answered", status) for status in (400, 401, 403, 429, 451, 500, 503)),
        NoSuchHost("no such host"),
        ConnectionRefused("refused"),
        RobotsUnavailable("robots.txt failed", ending=Ending.SITE_FAILED),
    ],
)
def test_a_page_leaves_after_three_weeks_and_three_visits_that_failed(unread):
    assert failing(unread, range(21)).digest == failing(unread, [90, 180]).digest == 7
    for days in (range(22), [90, 180, 270]):
        gone = failing(unread, days)
        assert (gone.digest, gone.conditions, gone.reason) == (None, {}, unread.reason)
    mended = after([7], entry=failing(unread, range(20)))
    assert failing(unread, range(20, 40), mended).digest == 7


@pytest.mark.parametrize(
    "unread",
    [
        OwnFailure("no DNS"),
        Stalled("we stood still"),
        SiteUnavailable("this run has left the site", ending=Ending.REFUSED),
    ],
)
def test_what_we_failed_or_chose_to_do_counts_for_nothing(unread):
    once = failing(Unread("it answered 500", 500), [1])
    entry = failing(unread, range(1, 90), once)
    assert entry == once._replace(due_at=89 * DAY)
    assert failing(Unread("it answered 500", 500), [90], entry).digest == 7
