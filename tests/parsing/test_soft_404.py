import pytest

from kodybot.parsing.document import Document
from kodybot.parsing.soft_404 import is_soft_404

TEXT = "<p>" + "Vi drejer hvert krus i hånden. " * 12 + "</p>"
TEASERS = "".join(f"<h2>Story {n}</h2>{TEXT}" for n in range(6))
EXPLAINED = (
    "<p>A server gives this status when it has nothing at the address that was asked for.</p>"
    "<p>Look for a typing mistake first, and redirect the old address if the page has moved.</p>"
)
EXPLICAT = (
    "<p>Eroarea apare atunci când serverul nu are nimic la adresa care i-a fost cerută.</p>"
    "<p>Verifică întâi legătura, apoi redirecționează vechea adresă către cea nouă.</p>"
)


@pytest.mark.parametrize(
    "html",
    [
        "<title>Page not found</title><p>Try a search.</p>",
        f"<title>404 – Butik</title>{TEXT}",
        f"<title>Page not found | Shop</title>{TEXT}",
        f"<h1>Ups! Siden blev ikke fundet.</h1>{TEXT}",
        f"<h1>Sidan kunde inte hittas</h1>{TEXT}",
        f"<h1>Seite nicht gefunden</h1>{TEXT}",
        f"<h1>404 - Siden findes ikke</h1>{TEXT}",
        "<p>Siden du leder efter findes ikke længere.</p>",
        "<h1>Beklager, vi kunne ikke finde siden</h1>",
        "<title>Pagina nu a fost găsită - Știri</title><p>Încearcă o căutare.</p>",
        "<title>Pagină negăsită</title>",
        "<title>Eroare 404</title>",
        "<title>Magazin</title><h1>Hopa</h1><p>Ne pare rău, pagina pe care o cauţi nu mai există.</p>",
        "<title>Magazin</title><h2>Nu am gasit pagina cautata</h2>",
        "<title>Shop</title><h1>Oops!</h1><p>This page doesn’t exist. Go back home.</p>",
        "<title>Shop</title><h1><b>404</b><br>Page not found</h1>",
        "<title>Butik</title><h1>Hoppsan</h1><p>Sidan du söker finns tyvärr inte.</p>",
        "<h1>Not Found</h1><p>The requested URL was not found on this server.</p><p>Additionally, a"
        " 404 Not Found error was encountered while trying to use an ErrorDocument.</p>",
        f"<h1>Page not found</h1><p>Sorry, it may have moved.</p>{TEASERS}",
        f'<body class="blog error404"><h1>Lost in space</h1>{TEASERS}',
    ],
)
def test_a_page_that_says_it_is_missing_is_a_soft_404(html):
    assert is_soft_404(Document(html, "https://a.test/side"))


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Peugeot 404 til salg</title><h1>404 gode råd</h1>{TEXT}",
        f"<h1>Sådan retter du fejlen siden blev ikke fundet</h1>{TEXT}",
        f"<h1>Krus</h1><h1 hidden>Not found</h1>{TEXT}<p>Not found</p>",
        f"<title>404 Not Found - HTTP | Manual</title><h1>404 Not Found</h1>{EXPLAINED}",
        f"<title>Page not found: what to do</title>{EXPLAINED}",
        f"<title>Page not found</title><h1>Page not found</h1>{EXPLAINED}",
        f"<title>Eroare 404</title><h1>Pagina nu a fost găsită</h1>{EXPLICAT}",
        f"<title>Not Found</title><h1>Not Found</h1>{TEXT * 4}",
        "<h1>Missing cat</h1><p>The cat was not found. Call us if you see her.</p>",
        "<h1>Room 404</h1><p>On the fourth floor.</p>",
        "",
    ],
)
def test_a_page_that_only_mentions_the_error_is_not(html):
    assert not is_soft_404(Document(html, "https://a.test/side"))
