"""The sample sites: a Danish shop, a Romanian news site and a Swedish directory."""

import json

from kodybot.demo.server import Answer, Route, Seen, redirect, text_file

_MUG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 80">'
    '<rect x="14" y="18" width="40" height="46" rx="6" fill="#2f6690"/>'
    '<circle cx="58" cy="40" r="11" fill="none" stroke="#2f6690" stroke-width="5"/></svg>'
)


def _page(language: str, title: str, menu: dict[str, str], main: str, head: str = "") -> str:
    links = " ".join(f'<a href="{path}">{label}</a>' for path, label in menu.items())
    return (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8">'
        f"<title>{title}</title>{head}</head><body><nav>{links}</nav><main>{main}</main></body></html>"
    )


def shop(with_dead_link: bool = False) -> dict[str, Route]:
    menu = {"/": "Forside", "/products/havkrus": "Havkrus", "/pages/om-os": "Om os"}
    if with_dead_link:
        menu["/pages/kurser"] = "Kurser"
    offer = {"@type": "Offer", "price": "249.00", "priceCurrency": "DKK"}
    product = json.dumps({"@type": "Product", "name": "Havkrus", "offers": offer})
    return {
        "/robots.txt": text_file("User-agent: *\nDisallow: /intern/\n"),
        "/": _page(
            "da",
            "Ler & Lys: keramik fra Mors",
            menu,
            "<h1>Keramik fra Mors</h1><p>Vi drejer og brænder alt på eget værksted.</p>"
            "<p>Fri fragt over 499 kr.</p><p>Lysestager: 2 stk. fra 1.149,50 kr.</p>"
            '<a class="button" href="/products/havkrus">Se ugens krus</a>',
        ),
        "/products/havkrus": _page(
            "da",
            "Havkrus i stentøj",
            menu,
            '<h1>Havkrus</h1><img src="/havkrus.svg" alt="Blåt krus med hank">'
            '<form method="post" action="/cart/add"><del>299 kr.</del> <b>249,-</b>'
            "<button>Læg i kurv</button></form><h2>Om kruset</h2>"
            "<p>Det rummer 35 cl og tåler opvaskemaskine.</p>",
            f'<script type="application/ld+json">{product}</script>',
        ),
        "/havkrus.svg": Answer(_MUG, type="image/svg+xml"),
        "/pages/om-os": _page("da", "Om os", menu, "<h1>Om os</h1><p>To keramikere og en ovn.</p>"),
        "/krus": redirect("/products/havkrus"),
        "/intern/indkob": _page("da", "Indkøb", menu, "<p>Kun for personalet.</p>"),
    }


def news() -> dict[str, Route]:
    menu = {
        "/": "Acasă",
        "/podul": "Podul",
        "/livada": "Livada",
        "/ciorna": "Ciornă",
        "/eseu": "Eseu",
    }

    def article(title: str, text: str, head: str = "") -> Route:
        body = _page("ro", title, menu, f"<article><h1>{title}</h1><p>{text}</p></article>", head)
        etag = f'"{len(body)}"'

        def answer(seen: Seen) -> Answer:
            unchanged = seen.headers["If-None-Match"] == etag
            return Answer(body, 304 if unchanged else 200, {"ETag": etag})

        return answer

    return {
        "/robots.txt": text_file("User-agent: codai-crawler\nCrawl-delay: 1\nDisallow: /cont\n"),
        "/": article("Vocea Văii", "Știri din satele de pe vale, scrise în fiecare dimineață."),
        "/podul": article(
            "Podul de peste râu se redeschide",
            "Lucrările au durat opt luni și au costat mai puțin decât era prevăzut. "
            "Podul se redeschide luni, iar autobuzele revin pe vechiul traseu.",
        ),
        "/livada": article(
            "Livada școlii a dat primele mere",
            "Elevii au cules patru sute de kilograme de mere din pomii plantați acum cinci ani.",
        ),
        "/ciorna": article("Ciornă", "Text neterminat.", '<meta name="robots" content="noindex">'),
        "/eseu": article(
            "Eseu", "Drepturi rezervate.", '<meta name="tdm-reservation" content="1">'
        ),
    }


def directory() -> dict[str, Route]:
    menu = {"/": "Start", "/keramiker": "Keramiker", "/for-foretag": "För företag"}
    listing = _page("sv", "Keramiker i Halland", menu, "<h1>Keramiker</h1><p>Tolv verkstäder.</p>")
    busy = [Answer("Försök igen strax", 429, {"Retry-After": "2"})]
    return {
        "/": _page("sv", "Hantverkskartan", menu, "<h1>Hitta hantverkare nära dig</h1>"),
        "/keramiker": lambda seen: busy.pop() if busy else Answer(listing),
        "/krukmakare": redirect("/keramiker"),
        "/for-foretag": _page(
            "sv",
            "För företag",
            menu,
            "<h1>Lägg till din verkstad</h1><p>Det kostar ingenting att skapa en profil.</p>",
            '<meta name="robots" content="noindex">',
        ),
    }
