import pytest

from kodybot.parsing.document import Document
from spiders.kody.news.listing import page_entries
from spiders.kody.news.sections import section_at

URL = "https://avis.test/nyheder/"


@pytest.mark.parametrize(
    "listing",
    [
        '<article><a href="/tag/x">x</a><h2><a href="a">Ny lov</a></h2></article>',
        '<article><h2>Ny lov</h2><a href="a">Læs mere</a></article>',
        '<h2><span><a href="a">Ny lov</a></span></h2>',
        '<a href="a"><h3>Ny lov</h3><p>Kort</p></a>',
        '<ul><li><a href="a">Ny lov</a> 17. marts</li></ul>',
    ],
)
def test_a_news_page_gives_its_headlines_and_not_its_menus(listing):
    around = '<nav><li><a href="/om">Om os og vores avis</a></nav><a href="?page=2">Se flere af vores nyheder</a>'
    entries = page_entries(Document(around + listing, URL))
    assert [(entry.url, entry.title) for entry in entries] == [(f"{URL}a", "Ny lov")]


@pytest.mark.parametrize(
    "html",
    [
        '<h2 id=v2>To</h2><p>x</p><h2 id="v1">En</h2><h3>Nyt</h3><p>Tekst</p><h2>Nul</h2>',
        '<p>x</p><section id="v1"><h2>En</h2><h3>Nyt</h3>Tekst</section><p>y</p>',
    ],
)
def test_a_fragment_names_its_section(html):
    assert section_at(Document(html, URL), "v1") == "En\nNyt\nTekst"
    assert section_at(Document(html, URL), "v9") == ""
