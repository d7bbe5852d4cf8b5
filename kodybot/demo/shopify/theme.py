"""The sample store's pages, in the manner of Shopify's default theme."""

import json
from collections.abc import Mapping

from kodybot.demo.server import Answer
from kodybot.demo.shopify.goods import Product, decimal
from kodybot.demo.shopify.visit import Visit

NAME = "Hallands Keramik"
POLICIES = {
    "refund-policy": (
        "Återbetalningspolicy",
        "Du har 14 dagars ångerrätt enligt lag. Hos oss får du dessutom 30 dagars öppet köp. "
        "Återbetalningen görs inom 10 dagar. Returfrakten kostar 59 kr.",
    ),
    "shipping-policy": (
        "Fraktpolicy",
        "Frakten kostar 49 kr, och vi bjuder på frakten över 499 kr. Leveranstid: 2–4 vardagar. "
        "Till Norge kostar frakten 149 kr. Vi packar allt i återvunnet papper.",
    ),
    "privacy-policy": ("Integritetspolicy", "Vi sparar din adress så länge lagen kräver det."),
    "terms-of-service": ("Köpvillkor", "Svensk lag gäller för alla köp. Priserna är med moms."),
}
COLLECTIONS = {"all": "Alla produkter", "dukning": "Dukning"}


def page(visit: Visit, title: str, main: str, head: str = "", status: int = 200) -> Answer:
    address, unless = visit.origin + visit.path, visit.unless
    theme = {
        "name": "Live {v2}",
        "id": unless("new-theme", 5, 6),
        "schema_name": "Dawn",
        "schema_version": unless("new-theme", "15.3.0", "15.4.0"),
        "theme_store_id": 887,
        "role": "main",
    }
    currency = {"active": unless("euro", "SEK", "EUR"), "rate": unless("euro", "1.0", "0.09")}
    language = unless("hreflang", "sv", "sv_SE")
    about = f"{title} från {NAME}, ett krukmakeri vid havet."
    social = {"site_name": NAME, "title": title, "description": about, "image": f"{address}.jpg"}
    head = "".join(
        (
            unless("no-title", f"<title>{title} – {NAME}</title>"),
            unless("no-description", f'<meta name="description" content="{about}">'),
            f'<link rel="canonical" href="{unless("canonical", address, f"{visit.origin}/")}">',
            f'<link rel="alternate" hreflang="{language}" href="{address}">',
            unless("noindex", "", '<meta name="robots" content="noindex">'),
            *(
                unless("no-social", f'<meta property="og:{k}" content="{v}">')
                for k, v in social.items()
            ),
            '<script>var Shopify = Shopify || {}; Shopify.shop = "hallands-keramik.myshopify.com";',
            f"Shopify.currency = {json.dumps(currency)}; Shopify.theme = {json.dumps(theme)};",
            f"{unless('script-error', '', 'cartDrawer.open();')}</script>{head}",
        )
    )
    menu = {"/": "Hem", **{f"/collections/{k}": v for k, v in COLLECTIONS.items()}}
    menu |= {"/pages/om-oss": "Om oss", "/cart": "Varukorg", "/account/login": "Logga in"}
    footer = {f"/policies/{name}": texts[0] for name, texts in POLICIES.items()}
    footer |= unless("dead-link", {}, {"/pages/storleksguide": "Storleksguide"})
    error = "Liquid error (sections/header line 12): Could not find asset snippets/logo.liquid"
    html = (
        f'<!doctype html><html lang="{unless("english", "sv", "en")}"><head><meta charset="utf-8">'
        f"{head}</head><body><div>Fri frakt över {unless('two-limits', 499, 599)} kr</div>"
        f"<header>{unless('liquid-error', '', error)}<nav>{_links(menu)}</nav></header>"
        f"<main>{unless('no-heading', f'<h1>{title}</h1>')}{main}</main>"
        f"<footer>{_links(footer)}</footer></body></html>"
    )
    return Answer(html, status, unless("noindex-header", {}, {"X-Robots-Tag": "noindex"}))


def home(visit: Visit) -> Answer:
    who = {
        "@type": "Organization",
        "name": NAME,
        "url": visit.origin,
        "logo": f"{visit.origin}/l.png",
    }
    main = f"<p>Alltid {visit.unless('two-periods', 30, 60)} dagars öppet köp.</p>{_cards(visit)}"
    return page(visit, "Keramik från kusten", main, visit.unless("no-organization", _json_ld(who)))


def collection(visit: Visit, handle: str) -> Answer:
    return page(visit, COLLECTIONS[handle], _cards(visit))


def policy(visit: Visit, name: str) -> Answer:
    title, text = POLICIES[name]
    text = visit.unless("policy-empty", text, "&nbsp;") if name == "refund-policy" else text
    body = f'<div class="shopify-policy__body"><div class="rte"><p>{text}</p></div></div>'
    return page(visit, title, body)


def product(visit: Visit, listed: Product) -> Answer:
    shown = visit.as_told_by("page", listed).variants[0]
    former = f"<s>{_kronor(shown.former_cents)}</s> " if shown.former_cents else ""
    button = ">Lägg i varukorgen" if shown.available else " disabled>Slutsåld"
    alt = visit.unless("no-alt", f' alt="{listed.title}"')
    main = (
        f'<div class="price">{former}<span>{_kronor(shown.cents)}</span></div>'
        f'<form method="post" action="/cart/add"><input type="hidden" name="id" value="{shown.id}">'
        f'<button type="submit" name="add"{button}</button></form>'
        f'<img src="/cdn/{listed.handle}.jpg"{alt}><p>{listed.description}</p>'
        "<p>Leverans inom 2–4 vardagar.</p>"
    )
    offers = [
        {
            "@type": "Offer",
            "url": f"{visit.origin}{visit.path}?variant={each.id}",
            "price": visit.unless("json-ld-cents", decimal(each.cents), each.cents),
            "priceCurrency": visit.unless("json-ld-currency", "SEK", "EUR"),
            "availability": f"https://schema.org/{'InStock' if each.available else 'OutOfStock'}",
        }
        for each in visit.as_told_by("json-ld", listed).variants
    ]
    data = _json_ld({"@type": "Product", "name": listed.title, "offers": offers})
    data = visit.unless("json-ld-broken", data, data.replace("]}", "],}"))
    return page(visit, listed.title, main, visit.unless("no-product-data", data))


def password(visit: Visit) -> Answer:
    form = '<input type="hidden" name="form_type" value="storefront_password">'
    return page(visit, "Vi öppnar snart", f'<form method="post" action="/password">{form}</form>')


def _cards(visit: Visit) -> str:
    cards = {f"/products/{each.handle}": each.title for each in visit.products[:8]}
    return f"<h2>Ur ugnen</h2>{_links(cards)}"


def _links(labels: dict[str, str]) -> str:
    return " ".join(f'<a href="{path}">{label}</a>' for path, label in labels.items())


def _kronor(cents: int) -> str:
    return f"{cents // 100:,}".replace(",", " ") + f",{cents % 100:02} kr"


def _json_ld(thing: Mapping[str, object]) -> str:
    data = json.dumps({"@context": "https://schema.org", **thing})
    return f'<script type="application/ld+json">{data}</script>'
