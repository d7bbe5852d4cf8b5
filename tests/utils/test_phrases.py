import random
import re

import pytest

from kodybot.errors import Failure
from kodybot.operations.findings import every_check
from kodybot.utils import translation
from kodybot.utils.phrases import DOMAIN, translate
from tests.support.english import english_in

LANGUAGES = ("sv", "da")


@pytest.mark.parametrize(
    ("english", "swedish"),
    [
        ("The product page does not open.", "Produktsidan går inte att öppna."),
        ("It answered 404 Not Found.", "Den svarade med felkod 404 (sidan finns inte)."),
        ("It answered 507 Insufficient Storage.", "Den svarade med 507."),
        ("The connection was refused.", "Servern avvisade anslutningen."),
        ("It failed: the connection was refused.", "Den gick inte att nå: servern avvisade anslutningen."),
        ("It lists 1,200, and listed 12,000 before.", "Antal produkter nu: 1\xa0200. Tidigare: 12\xa0000."),
        ("Dawn 15.10 is out.", "Dawn 15.10 har släppts."),
        (
            "199.50 SEK in the feed for variant 7, but 249 or 299 SEK in /products.json",
            "199,50 SEK enligt produktflödet (variant 7), men 249 eller 299 SEK enligt produktlistan",
        ),
        (
            "With Salt, and the page (variant 3), checkout is a blank page.",
            "Vi provade med Salt, and the page (variant 3): kassan är en tom sida.",
        ),
        ("The price of sold out differs in its card.", "Priset på sold out stämmer inte: kategorisidan anger ett annat."),
        ("“It answered 404; the page”", "”It answered 404; the page”"),
        (
            "It is now https://a.se/b.html. Clicks: 3, impressions: 40.",
            "Den finns nu på https://a.se/b.html. Klick: 3, visningar: 40.",
        ),
        ("“30 dagar.” (/policies/retur) but “60 dagar.” (/)", "”30 dagar.” (/policies/retur) men ”60 dagar.” (/)"),
        ("Sold out: Vas is in stock, but its button is hidden.", "Sold out: Vas finns i lager, men köpknappen är dold."),
        ("Words of no release, 100%.", "Words of no release, 100%."),
        ("", ""),
    ],
)  # fmt: skip
def test_our_words_are_translated_and_a_sites_own_are_kept(english, swedish):
    assert translate(english, "sv") == swedish
    assert translate(english, "en") == english


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_template_is_recognised_once_it_is_filled_in(language):
    for message in translation.catalogue(DOMAIN, language):
        values = {name: f"X{n}" for n, name in enumerate(re.findall(r"%\((\w+)\)s", message.id))}
        if message.id:
            said = translate(message.id % values, language)
            assert not english_in(said) and all(value in said for value in values.values()), said
    for check in every_check().values():
        assert not english_in(translate(check.fix, language))


def test_a_page_that_speaks_in_our_words_loses_none_of_its_own():
    chance = random.Random(19)
    words = (
        "It ",
        "it ",
        ", and ",
        "; ",
        ". ",
        ": ",
        "answered ",
        " in ",
        ", but ",
        " sent ",
        "%(",
    )
    for _ in range(5):
        text = "".join(f"{chance.choice(words)}Q{n}Q" for n in range(70))
        assert sorted(re.findall(r"Q\d+Q", translate(text, "da"))) == sorted(
            re.findall(r"Q\d+Q", text)
        )


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ('#, python-format\nmsgid "On %(day)s"\nmsgstr "På %(dag)s"'.encode(), "line 2: Keep each"),
        (b'msgid "All"\nmsgstr "100 % sant"', "line 1: .* percent sign"),
        (b'msgid "On"\nmsgstr "Den"\nDen', "line 3: this is not valid"),
        ('msgid "On"\nmsgstr "På"'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_slip_in_a_corrected_catalogue_is_named(tmp_path, monkeypatch, entry, said):
    (path := tmp_path / "findings.po").write_bytes(entry)
    monkeypatch.setattr(translation, "_file", lambda *_: path)
    with pytest.raises(Failure, match=said):
        translation.catalogue(DOMAIN, "sv")
