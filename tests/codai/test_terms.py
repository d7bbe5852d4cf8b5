import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.codai.query import Query
from kodybot.codai.terms import LANGUAGES, each_term, fold, term, terms, words

ROMANIAN = """informație informația informații informațiile informațiilor
autorizație autorizației autorizațiilor
plătesc plătește plătim plătit plătească plată plăți
facultate facultatea facultăți facultăților
preț prețul prețuri prețurile prețurilor
școală școlii școlile
stradă străzi străzile
carte cărți cărților
taxă taxe taxele taxelor
rețea rețeaua rețele rețelelor
hotel hotelul hoteluri
hoț hoții
copil copilului copii copiilor
lucrez lucrează lucrăm lucrând
român românească românești
om oameni oamenilor
zi ziua zilele
sală săli
salariu salariile
comandă comanda comenzi comenzile
număr numărul numere
băiat băiatului băieții
piață piețele
piatră pietre
dovadă dovezile
închis închide închiși închiderea
depune depus depunerea"""


def test_romanian_forms_agree_with_and_without_diacritics_and_other_words_do_not():
    stems = []
    for forms in ROMANIAN.splitlines():
        spelt = (forms, fold(forms), forms.upper(), forms.replace("ș", "ş").replace("ț", "ţ"))
        [stem] = {each for text in spelt for each in each_term(terms(text, "ro"))}
        stems.append(stem)
    assert len(set(stems)) == len(stems)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("图书馆", "北京大学图书馆今天开放。"),
        ("馆", "北京大学图书馆今天开放。"),
        ("ガイド", "東京のｶﾞｲﾄﾞです"),
        ("도서관", "도서관에서"),
        ("ห้องสมุด", "ไปห้องสมุดวันนี้"),
        ("python", "用Python写"),
        ("coeur strasse", "Cœur, Straße"),
        ("cœur", "coeur"),
        ("donaudampf", "Donau\u00addampf"),
        ("force dump", "„--force” pg_dump()"),
        ("--force pg_dump", "[--force] `pg_dump`"),
    ],
)
def test_every_word_of_the_query_is_found_in_the_text(query, text):
    wanted = {term(word, "en") for word in Query.parse(query).weights}
    assert wanted and wanted <= set(each_term(terms(text, "en")))


def test_unspaced_text_is_not_matched_by_single_characters():
    assert Query.parse("图画 书").weights == {"图画": 1, "书": 1}


@given(st.text("aB1_ -./:?!+#>’“ș图\n,") | st.text(), st.sampled_from(LANGUAGES))
def test_the_quick_ways_give_the_same_terms_as_the_full_one(text, language):
    assert list(each_term(terms(text, language))) == [term(word, language) for word in words(text)]
