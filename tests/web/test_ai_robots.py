import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.ai_robots import ALLOWED, PARTLY, SHUT_OUT, access, known


@pytest.mark.parametrize(
    ("text", "token", "expected"),
    [
        ("", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow:", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow: /", "GPTBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /*", "OAI-AdsBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /", "AdsBot-Google", ALLOWED),
        ("User-agent: adsbot-google\nDisallow: /", "AdsBot-Google", SHUT_OUT),
        ("User-agent: *\nDisallow: /kurv", "GPTBot", PARTLY),
        ("User-agent: *\nDisallow: /*.pdf$", "GPTBot", PARTLY),
        ("User-agent: *\nDisallow: /*?", "GPTBot", PARTLY),
        ("User-agent: *\nDisallow: /\nAllow: /$", "GPTBot", PARTLY),
        ("User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /", "GPTBot", ALLOWED),
        ("User-agent: Applebot\nDisallow: /", "Applebot-Extended", ALLOWED),
        ("User-agent: *\nDisallow: /\nUser-agent: GPTBot\nAllow: /", "GPTBot", ALLOWED),
    ],
)
def test_what_a_file_lets_a_robot_do(text, token, expected):
    assert access(known()[token].rules_in(text.encode())) == expected


paths = st.text("ab/", max_size=3).map("/{}".format)


@given(st.lists(st.tuples(st.sampled_from(["Allow", "Disallow"]), paths), max_size=6), paths)
def test_allowed_and_shut_out_hold_for_every_address(lines, path):
    text = "User-agent: *\n" + "\n".join(map(": ".join, lines))
    rules = known()["GPTBot"].rules_in(text.encode())
    assert access(rules) in (
        PARTLY,
        ALLOWED if rules.allows(f"https://a.test{path}") else SHUT_OUT,
    )
