from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.parsing.document import Document
from spiders.todas.fact_check.extraction import facts_in, facts_on
from spiders.todas.fact_check.verdicts import judge

YES, NO, SILENT = "confirmed", "contradicted", "not found"


def verdicts(text, html):
    claims, source = facts_in([text]), facts_on(Document(html, "https://s.example/"))
    return [judge(claim, claims, source).word for claim in claims]


def row(*cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def table(*rows):
    return f"<table>{''.join(row(*cells) for cells in rows)}</table>"


CASES = [
    ("Den väger 1,2 kg.", "Weight: 1200 g", [YES]),
    ("Den väger 1,2 kg.", "Vikt 1 234 g", [YES]),
    ("Den väger 1,2 kg.", "Weight: 1,500 g", [NO]),
    ("Vikt: 1,250 kg", "Vikt: 1.250 g", [YES]),
    ("Vikt: 1 kg", "Vikt: 1,4 kg", [NO]),
    ("Vikt: 1,2 kg", "It weighs 2.6 lbs.", [YES]),
    ("Väger ca 500 g", "Vikt: 480 g", [YES]),
    ("Vikt: 5 kg", "<p>Vikt: 4 kg</p><p>Fraktvikt: 5 kg</p>", [NO]),
    ("Vikt: 5 kg", "Max load: 120 kg", [SILENT]),
    ("Vikt: 5 kg", table(["Vikt (kg)", "5,0"]), [YES]),
    ("Vikt: 450 g", table(["Modell 2", "450 g"]), [YES]),
    ("Vikt: 5 kg", "<dl><dt>Net weight</dt><dd>6 kg</dd></dl>", [NO]),
    ("Bordet är 75 cm högt och 120 cm brett.", "Height 750 mm Width 1.21 m", [YES, NO]),
    ("Höjd 60 cm, bredd 75 cm", table(["Höjd", "75 cm"], ["Bredd", "60 cm"]), [NO, NO]),
    ("Höjd 75 cm", table(["Modell", "Bredd", "Höjd (cm)"], ["A", "60 cm", "75"]), [YES]),
    ("Höjd 45 cm", "<p>Sitthöjd: 45 cm</p><p>Höjd: 80 cm</p>", [NO]),
    ("Höjd 30,5 cm", 'It stands 12" tall.', [YES]),
    ("Höjd 31,8 cm", "Height: 12 1/2 in", [YES]),
    ("Djup 40 cm", "Höjd: 40 cm", [SILENT]),
    ("Höjd 75 cm", "Mått (B x D x H): 120 x 75 x 60 cm", [NO]),
    ("Höjd 75 cm", "Mått: 120x60x75cm", [YES]),
    ("Mått: 120 × 60 cm", "Size: 600 mm x 1200 mm", [YES]),
    ("Mått: 120 × 60 cm", "Size: 120 x 80 cm", [NO]),
    ("Mått: 120 × 60 cm", table(["Längd", "120 cm"], ["Bredd", "60 cm"]), [YES]),
    ("Ø 20 cm", "Diameter: 200 mm", [YES]),
    ("Höjd 70–120 cm", "Height: 700-1200 mm", [YES]),
    ("Höjd 80 cm", "Height: 70-120 cm", [SILENT]),
    ("Rymmer 3,5 dl", "Capacity: 350 ml", [YES]),
    ("Rymmer 0,5 liter", "Volym: 35 cl", [NO]),
    ("Tillverkad av massiv ek.", "Made of solid oak.", [YES]),
    ("Tillverkad av ek.", "<p>Material: björk</p><p>Finns även i ek.</p>", [NO]),
    ("Skiva av ek och ben av stål.", "Material: björk", [NO, SILENT]),
    ("En mugg i stengods.", table(["Material", "Porcelain"]), [NO]),
    ("En väska i läder.", "Material: vegan leather", [NO]),
    ("Ett ekbord med stålben.", "Oak top, steel legs.", [YES, YES]),
    ("Gjord av trä.", "Material: oak", [YES]),
    ("Gjord av ek.", "Material: wood", [SILENT]),
    ("Gjord av ek.", "<nav>Ek</nav><p>Ett bord.</p>", [SILENT]),
    ("100 % bomull", "Cotton 80%, polyester 20%", [NO]),
    ("80% ekologisk bomull, 20% polyester", "Cotton 80%, polyester 20%", [YES, YES]),
    ("Av glas, helt utan plast.", "Plastic-free, made of glass.", [YES]),
    ("Tillverkad i Sverige.", "Designed in Sweden, made in China.", [NO]),
    ("Svensktillverkad.", table(["Country of origin", "Sweden"]), [YES]),
    ("Tillverkad i Europa.", "Handmade in Porto, Portugal.", [YES]),
    ("Tillverkad i Portugal.", "Made in the EU.", [SILENT]),
    ("Tillverkad i Sverige.", "Free shipping in Sweden.", [SILENT]),
    ("2 in 1, 5G och 299 kr i storlek 38 M", "Vikt: 5 g", []),
]


@pytest.mark.parametrize(("text", "source", "expected"), CASES)
def test_each_fact_gets_its_verdict(text, source, expected):
    assert verdicts(text, source) == expected


OWN, BOXED = "<p>Vikt: 4,2 kg</p>", "<p>Vikt: 5,1 kg</p>"
PACKAGES = [
    f"{OWN}<h2>Emballage</h2>{BOXED}",
    f"<h2>Förpackning</h2><h3>Mått</h3>{BOXED}<h2>Om pallen</h2>{OWN}",
    f"<h2>Frakt och leverans</h2>{BOXED}<h3>Produktmått</h3>{OWN}",
    f"<details><summary>Packaging</summary>{BOXED}</details>{OWN}",
    f"<section><div><h3><b>Verpackung</b></h3></div>{BOXED}</section>{OWN}",
    f"{OWN}<p><strong>Paket 1 av 2</strong></p><p>Mått</p>{BOXED}",
    "<p>Emballage:<br>Vikt: 5,1 kg<br>Övrigt<br>Vikt: 4,2 kg</p>",
    f"<table><caption>Kolli</caption>{row('Vikt', '5,1 kg')}</table>{OWN}",
    table(["Produkt"], ["Vikt", "4,2 kg"], ["Emballage"], ["Vikt", "5,1 kg"]),
    table(["", "Emballage", "Pall"], ["Vikt", "5,1 kg", "4,2 kg"]),
    table(["", "Höjd", "Vikt"], ["Kartong", "50 cm", "5,1 kg"], ["Pall", "45 cm", "4,2 kg"]),
    table(["Vikt", "4,2 kg"], ["Vikt, förpackning", "5,1 kg"]),
    "<dl><dt>Vikt (med emballage)</dt><dd>5,1 kg</dd><dt>Vikt</dt><dd>4,2 kg</dd></dl>",
    "<dl><dt>Fraktvikt</dt><dd>5,1 kg</dd><dt>Vikt</dt><dd>4,2 kg</dd></dl>",
    "Vikt: 4,2 kg (5,1 kg inkl. förpackning)",
    "Vikt: 5,1 kg med emballage, 4,2 kg utan emballage",
    "Vikt utan förpackning: 4,2 kg. Förpackningen väger 5,1 kg.",
    "Vægt: 4,2 kg. Emballage: 60 x 40 x 20 cm, 5,1 kg",
    "Weight: 5.1 kg (boxed), 4.2 kg net",
    "Vikt 4,2 kg Emballage 5,1 kg",
]


@pytest.mark.parametrize("source", PACKAGES)
def test_the_packages_weight_is_not_the_products_however_it_is_marked(source):
    texts = ("Den väger 5,1 kg.", "Den väger 4,2 kg.", "Fraktvikt: 5,1 kg")
    assert [verdicts(text, source) for text in texts] == [[NO], [YES], [YES]]


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("Höjd 50 cm", "<h2>Package</h2><p>Height: 50 cm</p>", SILENT),
        ("Mått: 60 x 40 x 20 cm", "Kartongens mått: 60 x 40 x 20 cm", SILENT),
        ("Paketmått: 60 x 40 cm", "<h2>Emballage</h2><p>Längd 60 cm</p><p>Bredd 40 cm</p>", YES),
        ("Gjord av plast.", "<p>Material: ek</p><p>Förpackningen är av plast.</p>", NO),
        ("Höjd 50 cm", "<h2>I förpackningen ingår</h2><p>Höjd: 50 cm</p>", YES),
        ("Höjd 50 cm", "<p>Fri frakt</p><p>Höjd: 50 cm</p>", YES),
    ],
)
def test_nor_are_its_other_facts(text, source, expected):
    assert verdicts(text, source) == [expected]


@given(st.integers(1, 99_999), st.sampled_from(",."))
def test_grams_are_their_kilos_and_a_tenth_more_is_not(grams, mark):
    kilos = str(Decimal(grams) / 1000).replace(".", mark)
    assert verdicts(f"Vikt {kilos} kg", f"Weight: {grams} g") == [YES]
    assert verdicts(f"Vikt {kilos} kg", f"Weight: {grams * 11 // 10 + 1} g") == [NO]


PIECES = '1|0|12|000|,|.| |/|2|x|-|cm|kg|g|in|"|H|Ø|%|(|)|ek|vikt |höjd |made in |Kina'.split("|")


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_text_contradicts_itself(text):
    facts = facts_in([text])
    assert {judge(fact, facts, facts).word for fact in facts} <= {YES}
