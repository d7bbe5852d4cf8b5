import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from kodybot.codai import index, segments
from kodybot.codai.postings import Postings
from kodybot.codai.terms import term
from kodybot.storage.bulk import snapshot
from kodybot.storage.tables import codai as tables
from tests.support.library import Library, indexed

PAGES = {
    "ro": ("Școala", "Țăranii și învățătorii din sat au reparat școlile în această vară."),
    "da": ("Opskrift", "Vi har ikke flere blåbær til grøden, og æblerne er væk."),
    "sv": ("Båtar", "Det är inte långt till sjön och de små öarna."),
    "title": ("Harbour", "The town is quiet, and the ships that call are few."),
    "body": ("Town", "The harbour is quiet, and the ships that call are few."),
}


@pytest.fixture
def library(database):
    return Library(database)


@pytest.fixture
def pages(library):
    for _ in range(2):
        library.put(
            *(indexed(f"a.test/{name}", text, title) for name, (title, text) in PAGES.items())
        )
    return library


def names(pages, query):
    return [name.rpartition("/")[2] for name in pages.search(query)]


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
    pages.remove("a.test/title", "a.test/never")
    assert names(pages, "harbour") == ["body"]


def test_a_phrase_in_quotes_is_required_and_one_without_comes_first(library):
    search = library(
        ("a.test/apart", "Green fields, green hills, and tea.", None),
        ("a.test/together", "We drink green tea on most mornings here in the old town.", None),
        ("a.test/care", "Care is costly.", None),
        ("a.test/shoes", "Words. " * 85 + "Our running\nshoes are 北京大学图书馆.", None),
        ("a.test/shoe", "They run shoe shops.", None),
    )
    assert search("green tea") == ["a.test/together", "a.test/apart"]
    assert search('"green tea" fields') == search("„green tea”") == ["a.test/together"]
    assert search('"Running Shoes"') == search('"大学图"') == ["a.test/shoes"]
    assert search('"green teas"') == search('"tea green"') == search('"green zeppelin" tea') == []
    assert search("child care") == ["a.test/care"]
    assert search("Where is the zeppelin?") == []


@pytest.mark.parametrize("few", [0, 4000])
def test_filters_by_site_date_and_language(library, monkeypatch, few):
    monkeypatch.setattr("kodybot.codai.candidates.FEW", few)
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
    assert search("tram site:b.test") == search("Site:https://b.test/") == ["b.test/"]
    assert search("site:blog.a.test tram", site="a.test") == ["blog.a.test/"]
    assert search("tram site:b.test", site="a.test") == search("zeppelin site:b.test") == []


def test_a_page_is_filed_under_the_day_that_it_shows(library):
    search = library(
        ("a.test/east", "A tram.", "2026-03-15T00:30:00+02:00"),
        ("a.test/west", "A tram.", "2026-03-14T23:30:00-08:00"),
    )
    assert search("tram", since="2026-03-15", until="2026-03-15") == ["a.test/east"]
    assert search("tram", since="2026-03-14", until="2026-03-14") == ["a.test/west"]


def test_a_sites_identical_pages_are_one_result_and_crowd_out_nothing(library):
    text = "Trams run late. " * 10
    copies = [(f"a.test/{n}", text, None) for n in range(80)]
    search = library(
        *copies, ("b.test/", text, None), ("a.test/other", "One tram " * 3 + "x " * 50, None)
    )
    assert search("tram") == ["a.test/0", "b.test/", "a.test/other"]


def test_common_words_count_beside_rare_ones(library):
    others = [(f"a.test/{n}", "bus stop" if n < 4 else "rain", None) for n in range(12)]
    search = library(("a.test/one", "tram halt", None), ("a.test/both", "tram bus", None), *others)
    assert search("bus tram", limit=2) == ["a.test/both", "a.test/one"]
    assert len(search("bus tram")) == 6


def test_another_languages_stem_neither_matches_nor_hides_a_common_word(library):
    mothers = [(f"a.test/{n}", "mothers", None) for n in range(5)]
    library(*mothers, ("a.test/moth", "A moth.", None))
    search = library(("a.test/da", "Det er ikke en kost, og jeg har en.", None))
    assert search("mother", limit=1) == ["a.test/0"] and len(search("mother")) == 5


def test_a_name_with_symbols_goes_before_its_letters(library):
    library.put(
        indexed("a.test/c", "C is small. In C, init runs first: c, c, init, init.", "C and init"),
        indexed("a.test/plus", "Classes came with C++, and they stayed."),
        indexed("a.test/sharp", "(C#) runs on .NET."),
        indexed("a.test/init", "Python calls obj.__init__() for a new object, and then more."),
        indexed("a.test/arrow", "SELECT data->>'name' gives text."),
        indexed("a.test/short", "SELECT data->'name' gives JSON."),
    )
    for query, first in {
        "C++": "plus",
        "c#": "sharp",
        "__init__": "init",
        "->>": "arrow",
        "->": "short",
        "what is ->>?": "arrow",
        "c": "c",
    }.items():
        assert names(library, query)[0] == first, query


def test_the_passage_that_answers_beats_a_page_that_repeats_the_words(library):
    filler = "Nothing much is said in this sentence, which is here to take up room.\n" * 12
    scattered = filler.join(
        ["The ferry is blue.\n", "Tickets are paper.\n", "Fuel has a cost.\n"] * 2
    )
    answer = f"{filler * 2}Ferry tickets\nThey cost four euros for adults, and two for children.\n{filler * 3}"
    library.put(indexed("a.test/scattered", scattered), indexed("a.test/answer", answer))
    first, _ = library.results("What do ferry tickets cost?")
    assert first.quote.startswith("Ferry tickets\nThey cost four euros")


def test_a_romanian_question_finds_the_words_that_english_shares(library):
    search = library(
        ("a.test/", "Configure the transaction here.", None), ("b.test/", "Be cautious.", None)
    )
    assert search("Cum configurez tranzacțiile?") == ["a.test/"]
    assert search("Cum caut o carte?") == search("configurez") == []


def test_pages_of_results_fit_together(library):
    chance = random.Random(1)
    texts = (" ".join(chance.choices(["red", "tram", "bus", "old"], k=9)) for _ in range(130))
    search = library(*((f"a.test/{n}", f"Tram {n} {text}", None) for n, text in enumerate(texts)))
    paged = [name for n in range(0, 140, 7) for name in search("red tram", limit=7, offset=n)]
    assert paged == search("red tram", limit=1000) and len(set(paged)) == 130


def test_a_misspelling_gets_a_word_that_a_result_has(library):
    library.put(
        indexed("a.test/", "The restaurant can accommodate forty guests."),
        indexed("b.test/", "Autorizația este eliberată de primărie și nu costă nimic."),
        indexed("c.test/", "A marmalade."),
    )
    library.remove("c.test/")
    for typed, meant in {
        "restaurnat": "restaurant",
        "Resturant for guests site:a.test": "restaurant for guests site:a.test",
        '"can acomodate"': '"can accommodate"',
        "autorizatja": "autorizația",
        "restaurnat site:b.test": None,
        "restaurants": None,
        "xqzvwk": None,
        "marmelade": None,
    }.items():
        assert library.suggest(typed) == meant, typed
    assert library.search("restaurnat") == []


def test_searches_agree_with_the_pages_through_changes_merges_and_sweeps(library, monkeypatch):
    monkeypatch.setattr(segments, "FULL", 1500)
    monkeypatch.setattr("kodybot.codai.postings.CHUNK", 7)
    monkeypatch.setattr(segments, "CHUNK", 7)
    chance, vocabulary, held = random.Random(1), [f"w{n}" for n in range(30)], {}
    for step in range(80):
        some = [f"a.test/{n}" for n in chance.sample(range(60), chance.randint(1, 4))]
        if step % 5 == 4:
            library.remove(*some)
            held = {name: text for name, text in held.items() if name not in some}
        else:
            held |= {
                name: " ".join(chance.choices(vocabulary, k=chance.randint(0, 12))) for name in some
            }
            library.put(*(indexed(name, held[name]) for name in some))
        asked = " ".join(chance.sample(vocabulary, 1 + step % 2))
        expected = {name for name, text in held.items() if f" {asked} " in f" {text} "}
        assert set(library.search(f'"{asked}"', limit=100)) == expected
    segments.sweep(library.database)
    with snapshot(library.database) as connection:
        postings = Postings(connection)
        assert len(postings.ids) == len(held)
        counts = postings.counts([term(word, "en") for word in vocabulary])
        assert sum(counts.values()) == sum(len(set(text.split())) for text in held.values())
        assert connection.scalar(select(func.count()).select_from(tables.segments)) < 16


def test_a_block_and_a_prune_take_out_the_postings(cli, library):
    def counts():
        with snapshot(library.database) as connection:
            return len(
                Postings(connection).counts([term(w, "en") for w in ("one", "two", "three")])
            )

    library(*((f"a.test/{word}", word, None) for word in ("one", "two")))
    library(("a.test/three", "three", None))
    cli.run("block", "https://a.test/one", "--bot", "codai")
    library.remove("a.test/three")
    assert counts() == 2
    cli.run("prune")
    assert counts() == 1 and library.search("two") == ["a.test/two"]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_writers_that_share_pages_need_no_global_lock(library, monkeypatch):
    monkeypatch.setattr(segments, "FULL", 1500)

    def write(seed):
        chance = random.Random(seed)
        for step in range(30):
            some = [f"a.test/{n}" for n in chance.sample(range(25), 3)]
            with library.database.writing(f"writer {seed}") as tx:
                if step % 6 == 5:
                    index.remove(tx, [[f"https://{name}" for name in some]])
                else:
                    index.put(
                        tx, [index.analyse(indexed(name, f"tram w{seed}x{step}")) for name in some]
                    )
            assert len(found := library.search("tram", limit=100)) == len(set(found))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with library.database.reading() as connection:
        held = connection.execute(select(tables.pages.c.url, tables.pages.c.text)).all()
    assert len(library.search("tram", limit=100)) == len(held)
    for url, text in held:
        assert url.removeprefix("https://") in library.search(text.split()[1])
