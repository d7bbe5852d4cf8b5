import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.codai.query import Query, Search
from kodybot.codai.quotes import quote
from kodybot.codai.ranking import find
from kodybot.codai.terms import language_of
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


@pytest.fixture
def library(database):
    """Stores pages as (address, text, published) and returns a search that gives addresses."""
    opened = open_index(database)

    def store(*pages):
        items = [
            IndexedPage(
                url=f"https://{name}",
                final_url=f"https://{name}",
                status=200,
                title="",
                text=text,
                language=language_of(text, ""),
                published_at=published,
            )
            for name, text, published in pages
        ]
        with opened.writing() as tx:
            index.put(tx, list(map(index.analyse, items)))
        return lambda query, **filters: [
            hit.result.url.removeprefix("https://")
            for hit in find(opened, Search(query=query, **filters))
        ]

    return store


def test_a_phrase_in_quotes_is_required_and_one_without_comes_first(library):
    search = library(
        ("a.test/apart", "Green fields, green hills, and tea.", None),
        ("a.test/together", "We drink green teas on most mornings here in the old town.", None),
        ("a.test/care", "Care is costly.", None),
    )
    assert search("green tea") == ["a.test/together", "a.test/apart"]
    assert search('"green tea" fields') == search("„green tea”") == ["a.test/together"]
    assert search("child care") == ["a.test/care"]
    assert search("Where is the zeppelin?") == []


def test_filters_by_site_date_and_language(library):
    search = library(
        ("www.a.test/", "The tram is new and red.", "2020-03-01T23:00:00+00:00"),
        ("blog.a.test/", "Acest tram este nou și nu mai merge.", "2022-01-01"),
        ("b.test/", "The tram is old and slow.", "2024-01-01"),
    )
    assert sorted(search("tram", site="a.test")) == ["blog.a.test/", "www.a.test/"]
    assert sorted(search("tram", site="https://blog.a.test/x, b.test")) == [
        "b.test/",
        "blog.a.test/",
    ]
    assert search("tram", since="2020-03-02", until="2023-01-01") == ["blog.a.test/"]
    assert search("tram", until="2020-03-01") == ["www.a.test/"]
    assert search("tram", language="ro-RO") == ["blog.a.test/"]


def test_a_sites_identical_pages_are_one_result_and_crowd_out_nothing(library):
    text = "Trams run late. " * 10
    copies = [(f"a.test/{n}", text, None) for n in range(80)]
    search = library(
        *copies, ("b.test/", text, None), ("a.test/other", "One tram " * 3 + "x " * 50, None)
    )
    assert search("tram") == ["a.test/0", "b.test/", "a.test/other"]


def test_common_words_still_count_when_rare_ones_pick_the_pages(library, monkeypatch):
    monkeypatch.setattr("kodybot.codai.ranking.CANDIDATES", 3)
    others = [(f"a.test/{n}", "bus stop" if n < 4 else "rain", None) for n in range(12)]
    search = library(("a.test/one", "tram halt", None), ("a.test/both", "tram bus", None), *others)
    assert search("bus tram", limit=2) == ["a.test/both", "a.test/one"]
    assert len(search("bus tram")) == 6


def test_another_languages_stem_neither_matches_nor_hides_a_common_word(library, monkeypatch):
    monkeypatch.setattr("kodybot.codai.ranking.CANDIDATES", 3)
    mothers = [(f"a.test/{n}", "mothers", None) for n in range(5)]
    library(*mothers, ("a.test/moth", "A moth.", None))
    search = library(("a.test/da", "Det er ikke en kost, og jeg har en.", None))
    assert search("mother", limit=1) == ["a.test/0"] and len(search("mother")) == 5


def test_the_quote_is_the_sentence_that_answers_whole():
    answer = "Dr. J. Holm opened the harbour on 3. May."
    text = f"The harbour is old and it is large. {answer} Many ships call at the harbour."
    assert quote(text, Query.parse("Who opened the harbour?"), "en", 50) == answer
