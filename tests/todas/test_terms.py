import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.todas.checks.statements import first_conflict
from kodybot.todas.terms import claims_in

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
        ("Returfrakten kostar 59 kr.", {}),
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
        ("30 dagars öppet köp.", "Du har 14 dagars ångerrätt.", True),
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
    assert bool(first_conflict(claims_in([home], HOME) + claims_in([policy], POLICY))) == conflict


@given(st.lists(st.sampled_from("retur frakt fri över 30 dagar 49 kr . , - leverans € ٣".split())))
def test_a_claim_quotes_the_text(words):
    text = " ".join(words)
    assert all(c.sentence in text and c.low <= c.high for c in claims_in([text], HOME))
