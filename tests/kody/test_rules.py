"""The plain rules behind KodyBot's checks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.parsing.document import Document
from kodybot.parsing.sentences import sentences
from kodybot.parsing.shop_page import ShopPage
from spiders.kody.destination_check.login_wall import is_login_wall
from spiders.kody.page_check.proposals import BY_TASK
from spiders.kody.source_check.ways_in import SourcePage, business_links, way_in

URL = "https://a.test/side"
TEXT = "<p>" + "Vi drejer hvert krus i hånden. " * 12 + "</p>"
PASSWORD = '<form><input type="password"></form>'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<h1>Log ind</h1>{PASSWORD}", True),
        (f'{TEXT}<input type="hidden" name="form_type" value="storefront_password">', True),
        (f"<header>{PASSWORD}</header><h1>Krus</h1>", False),
        (f"<h1>Krus</h1>{TEXT}{PASSWORD}", False),
    ],
)
def test_a_login_box_beside_the_content_is_no_wall(html, expected):
    assert is_login_wall(Document(html, URL), False, False) is expected


@pytest.mark.parametrize(
    "words",
    [
        *("For virksomheder", "Tilføj din virksomhed", "Kontakt redaktionen", "Annoncér hos os"),
        *(
            "För företag",
            "Lägg till ditt företag",
            "Annonsera",
            "For bedrifter",
            "Registrer bedrift",
        ),
        *("Für Unternehmen", "Firma eintragen", "Mediadaten", "Add your business", "Advertise"),
    ],
)
def test_business_pages_are_found_in_five_languages(words):
    links = f'<a href="/1">Opskrifter</a><a href="/2">{words}</a><a href="//b.test">{words}</a>'
    assert business_links([SourcePage.of(Document(links, URL))]) == ["https://a.test/2"]


@pytest.mark.parametrize(
    ("sentence", "way"),
    [
        ("Här kan du registrera ditt företag gratis.", "create a profile"),
        ("Registrer bedriften din i dag.", "create a profile"),
        ("Tragen Sie Ihr Unternehmen kostenlos ein.", "create a profile"),
        ("Claim your free listing today.", "create a profile"),
        ("Send din pressemeddelelse til os.", "contact the editors"),
        ("Du kan ikke annoncere hos os.", None),
        ("We use cookies for advertising.", None),
    ],
)
def test_the_sentence_that_shows_the_way_in(sentence, way):
    found = way_in([SourcePage.of(Document(f"<p>Hej. {sentence} Tak.</p>", URL))])
    assert (found and (found.way, found.sentence)) == (way and (way, sentence))


@pytest.mark.parametrize(
    ("task", "html", "applies"),
    [
        ("title", "<h1>Krus</h1>", True),
        ("title", "<title>Forside</title>", True),
        ("title", f"<title>{'x' * 61}</title>", True),
        ("description", f'<meta name="description" content="{"x" * 161}">', True),
        ("description", f'<meta name="Description" content="{"x" * 160}">', False),
        ("headings", "<h2>A</h2>", True),
        ("headings", "<h1>A</h1><h1>B</h1>", True),
        ("headings", "<h1>A</h1><h3>B</h3>", True),
        ("headings", "<h1>A</h1><h2>B</h2><h3>C</h3><h2>D</h2>", False),
        ("alt-text", '<img src="a.png" alt="IMG_0412.jpg">', True),
        ("alt-text", '<img src="a.png" alt><img src="p.gif" width=1 height=1>', False),
    ],
)
def test_whether_a_task_still_applies(task, html, applies):
    assert BY_TASK[task](ShopPage(URL, Document(html, URL))).applies is applies


@given(st.text("aÅ.!” ", max_size=40))
def test_splitting_into_sentences_loses_no_word(line):
    assert " ".join(sentences(" ".join(line.split()))).split() == line.split()
