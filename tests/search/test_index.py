import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.items.codai import IndexedPage
from kodybot.search import index
from kodybot.search.finding import find
from kodybot.search.query import Query, Search
from kodybot.search.quotes import quote
from kodybot.search.terms import language_of
from kodybot.storage.opening import open_index

PAGES = {
    "ro": ("Școala", "Țăranii și învățătorii din sat au reparat școlile în această vară."),
    "da": ("Opskrift", "Vi har ikke flere blåbær til grøden, og æblerne er væk."),
    "sv": ("Båtar", "Det är inte långt till sjön och de små öarna."),
    "title": ("Harbour", "The town is quiet, and the ships that call are few."),
    "body": ("Town", "The harbour is quiet, and the ships that call are few."),
}


@pytest.fixture
def pages(database):
    opened = open_index(database)
    items = [
        IndexedPage(
            url=(url := f"https://a.test/{name}"),
            final_url=url,
            status=200,
            title=title,
            text=text,
            language=language_of(text, "en"),
            published_at=None,
        )
        for name, (title, text) in reversed(PAGES.items())
    ]
    for _ in range(2):
        with opened.writing() as tx:
            index.put(tx, list(map(index.analyse, items)))
    return opened


def names(pages, query):
    return [hit.result.url.rpartition("/")[2] for hit in find(pages, Search(query=query))]


def test_words_are_found_in_any_form_and_the_title_weighs_more(pages):
    for language, queries in {
        "ro": ("ţăranii", "taranii", "INVATATOR"),
        "da": ("blåbær", "blaabaer", "groed", "æble"),
        "sv": ("båt", "batar", "sjon"),
    }.items():
        for query in queries:
            assert names(pages, query) == [language], query
    assert names(pages, "harbours") == ["title", "body"]


def test_no_query_is_an_error_and_a_removed_page_is_gone(pages):
    for query in (
        '"',
        "*",
        "NEAR(",
        "zz OR NOT",
        "'; DROP TABLE pages; --",
        "\0",
        "\udcff",
        "z " * 9999,
    ):
        assert names(pages, query) == []
    with pages.writing() as tx:
        index.remove(tx, [["https://a.test/title", "https://a.test/never"]])
    assert names(pages, "harbour") == ["body"]


@given(st.text("ab .!\nș", max_size=400), st.text("ab ", max_size=5), st.integers(1, 100))
def test_a_quote_is_always_verbatim_and_within_its_length(text, query, length):
    found = quote(text, Query.parse(query), "en", length)
    assert found in text and len(found) <= length
    assert bool(found) == bool(text.strip())
