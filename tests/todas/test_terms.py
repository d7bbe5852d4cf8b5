import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.contradictions import claims, pairs, scores
from kodybot.parsing.document import Document
from kodybot.parsing.shop_page import ShopPage
from kodybot.todas.checks.statements import Terms, conflicts, contradiction
from kodybot.todas.terms import claims_in, claims_on
from kodybot.todas.terms.passages import Reader
from kodybot.utils.phrases import translate

HOME, POLICY = "https://a.example/", "https://a.example/policies/refund-policy"
RETURN, COST, FREE, TIME = "return period", "shipping cost", "free-shipping limit", "delivery time"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30 dagars öppet köp", {RETURN: "30 days"}),
        ("Du kan returnera varan inom fjorton (14) dagar.", {RETURN: "14 days"}),
        ("We have a 30-day return policy.", {RETURN: "30 days"}),
        ("Returns are accepted within two weeks of delivery.", {RETURN: "14 days"}),
        ("Return any item within 60 days for a full refund.", {RETURN: "60 days"}),
        ("Returnera inom 30 dagar så får du pengarna tillbaka.", {RETURN: "30 days"}),
        ("Du har 30 dagar på dig att returnera en vara.", {RETURN: "30 days"}),
        ("Frakt 49 kr, fri frakt över 1 000 kr.", {COST: "49 kr", FREE: "1000 kr"}),
        ("Fraktfritt från 499:-", {FREE: "499 SEK"}),
        ("Fri frakt vid köp över 500 SEK", {FREE: "500 SEK"}),
        ("Fri frakt när du handlar för 500 kr", {FREE: "500 kr"}),
        ("Free shipping on orders of €50 or more.", {FREE: "50 EUR"}),
        ("Shipping is $4.95 and free over $50.", {COST: "4.95 USD", FREE: "50 USD"}),
        ("Leveranstid 1-3 arbetsdagar", {TIME: "1–3 days"}),
        ("Delivery takes 3 to 5 business days.", {TIME: "3–5 days"}),
        ("Vi levererar inom 5 dagar.", {TIME: "up to 5 days"}),
        ("Fri frakt över 499 kr · 30 dagars öppet köp", {FREE: "499 kr", RETURN: "30 days"}),
        ("Fri frakt över 499 kr och 30 dagars öppet köp.", {FREE: "499 kr", RETURN: "30 days"}),
        ("Vid retur återbetalar vi inom 10 dagar.", {}),
        ("Returns are processed within 5 business days.", {}),
        ("Returfrakten kostar 59 kr.", {"return fee": "59 kr"}),
        ("Muggen kostar 149 kr exkl. frakt.", {}),
        ("149 kr Frakt beräknas i kassan", {}),
        ("Du har 350 kr kvar till fri frakt.", {}),
        ("Garantin gäller i 90 dagar.", {}),
    ],
)
def test_the_figures_in_a_sentence(text, expected):
    assert {claim.topic: claim.value for claim in claims_in([text], HOME)} == expected


@pytest.mark.parametrize(
    ("home", "policy", "conflict"),
    [
        ("30 dagars öppet köp.", "Du har 14 dagars ångerrätt.", False),
        ("30 dagars öppet köp.", "Du har 14 dagars ångerrätt. Vi ger 30 dagars öppet köp.", False),
        ("Returns within 14 days.", "Returer tas emot i två veckor.", False),
        ("Fri frakt över 499 kr.", "Fri frakt över 599 SEK.", True),
        ("Fri frakt över 499 kr.", "Free shipping over €50.", False),
        ("Frakt 49 kr.", "Frakten kostar 59 kr.", True),
        ("Frakt 49 kr.", "Till Norge, frakt 149 kr. Expressfrakt 99 kr.", False),
        ("Frakt 49 kr.", "Frakt med Postnord 49 kr. Frakt med DHL 69 kr.", False),
        ("Leverans på 1–2 dagar.", "Leveranstiden är 5–7 vardagar.", True),
        ("Leverans på 1–3 dagar.", "Vi levererar inom 5 dagar.", False),
    ],
)
def test_what_counts_as_a_contradiction(home, policy, conflict):
    assert any(conflicts(claims(home, HOME) + claims(policy, POLICY))) == conflict


@pytest.mark.parametrize("part", pairs())
def test_precision_and_recall_on_pairs_as_stores_word_them(part):
    precision, recall = scores(pairs()[part])
    assert precision >= 0.95 and recall >= 0.8


def test_the_themes_banner_is_no_choice_and_one_products_time_is_its_own():
    def found(**pages):
        paths = {"home": "", "policy": "policies/shipping-policy"}
        said = (claims(text, HOME + paths.get(n, f"products/{n}")) for n, text in pages.items())
        return any(conflicts([claim for each in said for claim in each]))

    banner, slow, quick = "Frakt 49 kr", "Leveranstid 4–6 veckor.", "Leveranstid 1–3 dagar."
    assert found(home=banner, mug=banner, policy=f"{banner} ¶ Frakten är 69 kr.")
    assert not found(home=banner, policy=f"{banner} ¶ Frakt 69 kr")
    assert not found(policy=quick, sofa=slow) and not found(policy=quick, sofa=slow, mug=quick)
    assert found(policy=quick, sofa=slow, mug=slow)


def test_a_contradiction_is_told_in_the_clients_language_with_the_stores_own_words():
    [pair] = conflicts(claims("Frakt 49 kr.", HOME) + claims("Frakten är 69 kr.", POLICY))
    [problem] = contradiction.rule(Terms(HOME, COST, COST, pair))
    assert [translate(text, "sv") for text in problem[:2]] == [
        "Butiken ger olika besked om fraktkostnaden.",
        "”Frakten är 69 kr.” (/policies/refund-policy) men ”Frakt 49 kr.” (/)",
    ]


WORDS = "retur frakt fri över från 30 dagar 49 kr . , - ( : och leverans € ٣ İ \ue001 minst år Hos"


@given(st.lists(st.sampled_from(WORDS.split())))
def test_a_claim_quotes_the_text(words):
    text = " ".join(words)
    assert all(c.sentence in text and c.low <= c.high for c in claims_in([text], HOME))


def test_a_line_that_a_store_repeats_is_read_in_each_pages_own_setting():
    reader, line = Reader(), "<p>Inom 5 dagar.</p><p>Frakt 49 kr.</p>"
    pages = [
        ShopPage(POLICY, Document(f"<h2>{heading}</h2>{line}", POLICY))
        for heading in ("Leveranstid", "Leverans till Norge", "Leveranstid")
    ]
    home, abroad, again = (claims_on(page, reader) for page in pages)
    assert [home, abroad, again] == [claims_on(page) for page in pages]
    assert home == again != abroad
