from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from kodybot.items.findings import OUTAGE
from kodybot.storage.causes import causes_of


def case(id, path, cause, began=1, ended=None, status=None, bot="todas", severity="error"):
    url = f"https://a.example/{path}"
    return SimpleNamespace(**locals(), check=cause, first_seen=began, resolved_at=ended)


def joined(*cases):
    return sorted(sorted(each.id for each in cause.cases) for cause in causes_of(cases))


def test_what_one_repair_mends_is_one_cause():
    assert joined(case(1, "a", "theme"), case(2, "b", "theme"), case(3, "b", "x")) == [[1, 2], [3]]
    assert joined(case(1, "a", "theme", ended=2), case(2, "a", "theme", began=2)) == [[1], [2]]
    gone = [case(n, path, "broken", status=404) for n, path in enumerate("ab")]
    assert joined(*gone, case(2, "a/?utm_source=x", "ad", status=404, bot="kody")) == [[0, 2], [1]]
    advert, dead = (case(n, f"{n}", f"{n}", status=n, bot="kody") for n in (0, 404))
    assert joined(advert, dead, case(1, "", OUTAGE, began=5)) == [[0, 1], [404]]


def test_a_further_page_is_news_until_the_cause_is_widespread_or_worse():
    cases = [case(n, f"{n}", "theme", began=n) for n in range(1, 5)]
    assert [bool(causes_of(cases[:n])[0].news_among(cases[n - 1 : n])) for n in range(1, 5)] == [
        *[True] * 3,
        False,
    ]
    worse = case(9, "1", "theme", began=9, severity="critical")
    assert causes_of([*cases, worse])[0].news_among([worse]) == [worse]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 9), st.integers(0, 4)), max_size=9))
def test_a_cause_is_open_once_at_any_moment_and_exactly_while_a_case_is(spans):
    cases = [
        case(n, n, c, began, span and began + span) for n, (c, began, span) in enumerate(spans)
    ]
    causes = causes_of(cases)
    for now in range(15):
        expected = {c.cause for c in cases if c.first_seen <= now < (c.resolved_at or 99)}
        open_ = [c.lead.cause for c in causes if c.began <= now < (c.ended or 99)]
        assert sorted(open_) == sorted(expected)
