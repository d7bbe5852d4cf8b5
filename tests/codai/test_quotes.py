import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.codai.passages import PASSAGE, blocks
from kodybot.config import Config
from tests.support.library import Library, indexed

TEXTS = st.lists(
    st.sampled_from(["a", "b", "Ab", "ș", " ", " ", ".", "?", "\n", "ab " * 30, "图" * 250])
).map("".join)
LONG = (
    "Parcels "
    + "that leave our warehouse in the morning " * 5
    + "reach you in three working days, or five abroad."
)


@pytest.fixture(scope="module")
def quote(tmp_path_factory):
    library = Library(Config.load({"KODYBOT_HOME": str(tmp_path_factory.mktemp("index"))}))

    def quote(text, query, title="", length=300):
        library.put(indexed("a.test/", text, title))
        return library.results(query, length=length)[0].quote

    return quote


@given(TEXTS)
def test_blocks_cover_the_text_and_are_short(text):
    starts, are_headings = blocks(text)
    assert starts[0] == 0 and not are_headings[-1]
    assert all(
        0 < b - a <= PASSAGE for a, b in zip(starts, [*starts[1:], len(text)], strict=True) if text
    )


@pytest.mark.parametrize("piece", ["a ", "a\n", "A\n", "-", "a!", "a_", " ", "图", "Ab. ", "?\n"])
def test_the_longest_text_of_any_shape_is_indexed_and_quoted(quote, piece):
    text = (piece * 60_000)[:59_990] + " ferry"
    assert "ferry" in quote(text, "ferry", length=2000)


@given(TEXTS, st.text("ab ", max_size=5), st.integers(1, 400))
def test_a_quote_is_always_verbatim_and_within_its_length(quote, text, query, length):
    found = quote(text, f"title {query}", "Title a", length)
    assert found in text and len(found) <= length
    assert bool(found) == bool(text.strip())


def test_the_quote_is_the_sentence_that_answers_whole(quote):
    answer = "Dr. J. Holm opened the harbour on 3. May."
    text = f"The harbour is old and it is large. {answer} Many ships call at the harbour."
    assert quote(text, "Who opened the harbour?", length=50) == answer


@pytest.mark.parametrize("length", [100, 270, 300])
@pytest.mark.parametrize("after", ["", "\nCan I pay by card?\nYes."])
@pytest.mark.parametrize(
    "question",
    ["How long does delivery take?", "how long does delivery take?", "Delivery: how long it takes"],
)
def test_a_heading_leads_to_what_is_under_it(quote, question, after, length):
    text = f"Is delivery free?\nYes, above ten euros.\n{question}\n{LONG}{after}"
    found = quote(text, "how long does delivery take", length=length)
    assert LONG[:60] in found and "euros" not in found and not found.endswith("?")
    assert length < 300 or "three working days" in found
    assert text[text.index(found) + len(found) :][:1] in " \n"


def test_a_table_of_contents_is_no_answer(quote):
    questions = ["Can I pay by card?", "How long does delivery take?", "Is delivery free?"]
    answers = ["Yes, any card will do. " * 9, LONG, "Yes, above ten euros. " * 9]
    sections = (f"{q}\n{a.strip()}" for q, a in zip(questions, answers, strict=True))
    text = "\n".join([*questions, *(f"Topic {n}" for n in range(40)), *sections])
    assert "three working days" in quote(text, "how long does delivery take, is it free")


def test_of_equal_mentions_the_quote_takes_those_that_stand_together(quote):
    filler, close = "The harbour is old and large. " * 15, "A ferry goes at six. No ferry is later."
    assert close in quote(f"Some ferry sank. {filler}{close} {filler}", "ferry", length=100)


def test_the_title_is_not_repeated(quote):
    title = "Opening hours of the town library"
    hours = "We welcome " + "readers young and old, " * 11 + "from 9 to 17 daily."
    assert quote(f"{title}\n{hours}", "library opening hours", title) == hours
    assert quote(title, "library", title) == title
    assert quote(f"{title}. " * 200, "library", title).startswith(title)


def test_the_last_answer_of_a_page_stands_alone_unless_more_is_asked_for(quote):
    text = "Is delivery free?\nYes, above ten euros.\nCan I pay by card?\nYes, any card."
    assert quote(text, "pay by card") == "Can I pay by card?\nYes, any card."
    assert quote(text, "pay by card", length=500) == text


def test_a_sentence_longer_than_the_quote_gives_the_part_that_was_asked_for(quote):
    text = "word " * 300 + "the ferry leaves at nine " + "word " * 300
    assert "ferry leaves at nine" in quote(text, "ferry")
    assert "图书馆今天" in quote("北京" * 400 + "图书馆今天开放" + "大学" * 400, "图书馆")
