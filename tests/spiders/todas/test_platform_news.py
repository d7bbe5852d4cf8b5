import json
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.errors import Unread
from kodybot.tasks.table import read_table
from kodybot.web.urls import normalise
from spiders.todas.platform_watch.github import GitHub
from spiders.todas.platform_watch.incidents import check_alert, period_of
from spiders.todas.platform_watch.news import page_news, unseen

URL, NOW = "https://status.example/incidents.json", 1_800_000_000
LINES = st.lists(st.sampled_from("abcde"), min_size=1, max_size=20)


@given(LINES, LINES)
def test_the_changes_lead_from_the_old_text_to_the_new(old, new):
    text = Counter(old)
    for change in page_news(URL, "", new, page_news(URL, "", old, {}).notes).news:
        text = text - Counter(change.removed) + Counter(change.added)
    assert text == Counter(new)


@given(st.lists(LINES, min_size=1, max_size=6))
def test_each_entry_after_the_baseline_is_news_once(days):
    notes, told = {}, []
    for day in days:
        new, notes = unseen(zip(day, day, strict=True), notes)
        told += new
    assert sorted(told) == sorted(set().union(*days) - set(days[0]))


@pytest.mark.parametrize(
    ("alert", "expected"),
    [
        ("2026-03-01", True),
        ("2026-03-01T09:00", False),
        ("2026-03-09", True),
        ("2026-03-09T10:01Z", False),
        ("2026-03-10", False),
        ("2025-12-01", None),
    ],
)
def test_an_alert_is_inside_an_incident_outside_all_or_too_old_to_tell(alert, expected):
    listed = [
        {"begin": f"2026-0{month}-01T10:00:00+00:00", "end": f"2026-0{month}-09T10:00:00+00:00"}
        for month in range(1, 10)
    ]
    assert check_alert(URL, json.dumps(listed).encode(), period_of(alert, NOW)).incident is expected


@pytest.mark.parametrize("body", [b"<html>", b"{}", b"[" * 100_000])
def test_another_answer_is_unread(body):
    with pytest.raises(Unread):
        check_alert(URL, body, period_of("2026-01-01", NOW))


def test_the_shipped_list_holds_only_addresses():
    text = files("spiders.todas.platform_watch").joinpath("sources.txt").read_text("utf-8")
    sources = read_table(text, "sources.txt").addresses
    assert len(sources) == text.count("https://") and sources == [*map(normalise, sources)]


def test_a_repositorys_address_stands_for_its_releases_in_the_api(monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", "https://git.example/api/v3/")
    github = GitHub(task=None, policy=None)
    for spelling in ("o/r", "o/r.git", "o/r/releases/"):
        url = github.address_for(f"https://github.com/{spelling}")
        assert url == "https://git.example/api/v3/repos/o/r/releases" and github.covers(url)
    assert github.address_for(URL) == URL and not github.covers(URL)
