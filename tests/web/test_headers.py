import pytest

from kodybot.web.directives import Directives
from kodybot.web.retry_after import seconds_to_wait

FIVE_O_CLOCK = 1798779600


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (" 5 ", 5),
        ("Fri, 01 Jan 2027 05:00:30 GMT", 30),
        ("Friday, 01-Jan-27 05:00:30 GMT", 30),
        ("Fri Jan  1 05:00:30 2027", 30),
        ("Fri, 01 Jan 2021 05:00:30 GMT", 0),
        ("9" * 400, 1e9),
        ("-5", None),
        ("²", None),
        ("", None),
    ],
)
def test_retry_after(value, seconds):
    assert seconds_to_wait(value, FIVE_O_CLOCK) == seconds


def test_a_date_counts_from_the_servers_clock():
    assert (
        seconds_to_wait("Fri, 01 Jan 2027 05:00:30 GMT", 0, "Fri, 01 Jan 2027 05:00:20 GMT") == 10
    )


@pytest.mark.parametrize(
    ("value", "noindex"),
    [
        ("NONE", True),
        ("nofollow noindex", True),
        ("max-snippet: 20, noindex", True),
        ("unavailable_after: Friday, 25-Jun-30 15:00:00 PST, noindex", True),
        ("unavailable_after: Fri, Jun 25 2030 15:00:00, noindex", True),
        ("googlebot: nofollow, codai-crawler: noarchive, noindex", True),
        ("googlebot: nofollow, noindex", False),
        ("codai: noindex", False),
        ("max-image-preview: none", False),
    ],
)
def test_x_robots_tag(value, noindex):
    assert Directives.read("codai-crawler", [("x-robots-tag", value)]).noindex is noindex
