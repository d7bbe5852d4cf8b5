import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.robots import MAX_BYTES, Rules
from kodybot.web.urls import normalise


def allowed(body, path):
    body = body if isinstance(body, bytes) else body.encode()
    rule = Rules.parse(body, "KodyBot").deciding_rule(normalise(f"https://a.test{path}"))
    return not rule or rule.allows


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ("\ufeffUser-agent: *\rDisallow: /a", "/a"),
        ("User-agent: *\nDisallow: /a".encode("utf-16"), "/a"),
        ("User-agent: *\nDisallow: /blåbær".encode("latin-1"), "/blåbær"),
        ("User-agent: *\nDisallow: /blåbær", "/bl%c3%a5b%c3%a6r"),
        ("User-agent: *<br>\nDisallow: /a<br>", "/a"),
        ("User-agent: *\nDisallow: /intern/", "/x/%2e%2e/intern/"),
        ("User-agent: *\nDisallow: /intern/", "/%69ntern/"),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/"),
        ("User-agent: KodyBot\nCrawl-delay: 1\nUser-agent: Other\nDisallow: /", "/"),
        (
            "User-agent: KodyBot\nDisallow: /b\nUser-agent: x\nAllow: /\nuser-agent: KODYBOT\nDisallow: /a",
            "/a",
        ),
        (
            "User-agent: KodyBot-News\nAllow: /\nUser-agent: bot\nAllow: /\nUser-agent: *\nDisallow: /",
            "/",
        ),
        ("User-agent: *\nDisallow: /*?*sort_by=", "/c?a=1&sort_by=price"),
    ],
)
def test_closed(body, path):
    assert not allowed(body, path)


def test_an_empty_own_group_outranks_the_star():
    assert allowed("User-agent: *\nDisallow: /\n\nUser-agent: KodyBot\nDisallow:", "/")


def test_a_line_that_the_limit_cuts_is_dropped():
    start = "User-agent: *\nDisallow: /\n#"
    body = start.ljust(MAX_BYTES - len("\nAllow: /"), "x") + "\nAllow: /only-this"
    assert not allowed(body, "/other")


@pytest.mark.parametrize(
    ("value", "seconds"), [("3", 3), ("1,5", 1.5), ("10s", 10), ("-1", 0), ("inf", 0)]
)
def test_crawl_delay(value, seconds):
    assert (
        Rules.parse(f"User-agent: *\nCrawl-delay: {value}".encode(), "Bot").crawl_delay == seconds
    )


@given(
    st.lists(
        st.tuples(st.booleans(), st.from_regex(r"/[ab/*]{0,4}\$?", fullmatch=True)), max_size=6
    ),
    st.from_regex(r"/([ab][ab/]{0,4})?", fullmatch=True),
)
def test_the_longest_match_wins_and_allow_wins_a_tie(rules, path):
    body = "User-agent: *\n" + "".join(f"{'Allow' if ok else 'Disallow'}: {p}\n" for ok, p in rules)
    matches = [(len(p), ok) for ok, p in rules if re.match(p.replace("*", ".*"), path)]
    assert allowed(body, path) == max(matches, default=(0, True))[1]


@given(st.binary(max_size=60))
def test_any_bytes_parse_and_survive_storage(junk):
    rules = Rules.parse(b"User-agent: *\nDisallow: /" + junk + b"\nDisallow: /end", "Bot")
    assert Rules.from_json(rules.to_json()) == rules
    assert rules.deciding_rule("https://a.test/end")
