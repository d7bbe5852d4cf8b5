import pytest
from scrapy.http import Response

from kodybot.web.directives import Directives
from kodybot.web.retry_after import seconds_to_wait
from kodybot.web.tdmrep import Reservations
from kodybot.web.validators import Validators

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


@pytest.mark.parametrize(
    "date",
    [
        "2030-01-05",
        "2030-01-05T00:00:00Z",
        "Sat, 05 Jan 2030 00:00:00 GMT",
        "Saturday, 05-Jan-30 00:00:00 GMT",
        "4 Jan 2030 16:00:00 PST",
    ],
)
def test_unavailable_after_is_read_in_every_form_beside_other_rules(date):
    line = f"codai-crawler: max-snippet: 50, unavailable_after: {date}, nofollow"
    said = Directives.read("codai-crawler", [("x-robots-tag", line)])
    assert (said.unavailable_after, said.max_snippet, said.nofollow) == (1893801600, 50, True)
    assert Directives.read("other", [("x-robots-tag", line)]) == Directives()


def test_limits_that_make_no_sense_are_ignored():
    content = "max-snippet:-1, max-snippet:many, unavailable_after: tomorrow"
    assert Directives.read("codai-crawler", [], [("robots", content)]) == Directives()


@pytest.mark.parametrize(
    "body", [b"<html>", b"null", b'[1, {"location": 2}]', b"[" * 9999, b"\xff"]
)
def test_a_tdmrep_file_of_the_wrong_shape_reserves_nothing(body):
    assert not Reservations.parse(body).reserves("https://a.test/")


@pytest.mark.parametrize("etag", ['"a\x01b"', '"café"'])
def test_a_validator_that_could_do_harm_is_not_sent_back(etag):
    headers = {"ETag": etag, "Last-Modified": "Sat, 16 Nov 2141 18:11:00 GMT"}
    assert Validators.of(Response("https://a.test/", headers=headers)) == Validators()
    assert Validators(etag).headers == {}
