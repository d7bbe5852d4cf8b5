"""The sample store's pages, in whichever theme it has."""

import json
import re
from collections.abc import Mapping

from kodybot.demo.server import Answer
from kodybot.demo.shopify.goods import Product, Variant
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
_BANNERS = (
    "<div>Frakt 0 kr i helgen! Förra årets muggar är sold out. Presentkort från 100 kr.</div>"
)


def page(
    visit: Visit,
    title: str,
    main: str | None,
    head: str = "",
    status: int = 200,
    has_heading: bool = False,
) -> Answer:
    """With None for `main`, it has nothing between its header and its footer."""
    address, unless = visit.origin + visit.path, visit.unless
    theme = {
        "name": "Live {v2}",
        "id": unless("new-theme", 5, 6),
        "schema_name": visit.theme.name,
        "schema_version": unless("new-theme", "15.3.0", "15.4.0"),
        "theme_store_id": visit.theme.theme_store_id,
        "role": "main",
    }
    is_converted = (
        visit.currency("page") != visit.own_currency and "fixed-prices" not in visit.faults
    )
    currency = {"active": visit.currency("page"), "rate": "0.09" if is_converted else "1.0"}
    language = unless("hreflang", "sv", "sv_SE")
    about = f"{title} från {NAME}, ett krukmakeri vid havet."
    social = {"site_name": NAME, "title": title, "description": about, "image": f"{address}.jpg"}
    is_product = visit.path.startswith("/products/")
    listed_as = NAME if is_product and "same-title" in visit.faults else f"{title} – {NAME}"
    about = NAME if is_product and "same-description" in visit.faults else about
    head = "".join(
        (
            unless("no-title", f"<title>{listed_as}</title>"),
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
            f"{unless('script-error', '', 'cartDrawer.open();')}</script>{visit.theme.head}{head}",
            _pixels(visit),
            unless("body-hidden", "", "<style>body { display: none }</style>"),
        )
    )
    menu = {"/": "Hem", **{f"/collections/{k}": v for k, v in visit.collections.items()}}
    menu = unless("menu-gone", menu, {})
    menu |= {"/pages/om-oss": "Om oss", "/cart": "Varukorg", "/account/login": "Logga in"}
    footer = {f"/policies/{name}": texts[0] for name, texts in POLICIES.items()}
    if "terms-page" in visit.faults:
        del footer["/policies/refund-policy"], footer["/policies/terms-of-service"]
        footer["/pages/kopvillkor"] = "Köpvillkor"
    footer |= unless("dead-link", {}, {"/pages/storleksguide": "Storleksguide"})
    error = "Liquid error (sections/header line 12): Could not find asset snippets/logo.liquid"
    banner = f"<div>Fri frakt över {unless('two-limits', 499, 599)} kr</div>"
    banner += unless("banners", "", _BANNERS) + unless("liquid-error", "", f"<div>{error}</div>")
    content = "" if main is None else main if has_heading else heading(visit, title) + main
    pick = "".join(_card(visit, each, each.variants[0]) for each in visit.products[:1])
    body = visit.theme.body(banner, menu, content, footer, pick)
    if "classes-renamed" in visit.faults:
        body = re.sub(r'\b(class|id)="', r'\1="z" data-was="', body)
    html = (
        f'<!doctype html><html lang="{unless("english", "sv", "en")}"><head><meta charset="utf-8">'
        f"{head}</head><body>{body}</body></html>"
    )
    return Answer(html, status, unless("noindex-header", {}, {"X-Robots-Tag": "noindex"}))


def _pixels(visit: Visit) -> str:
    """As Shopify lists those that a store has connected. Nothing loads them here."""
    google = {"config": json.dumps({"google_tag_ids": ["G-HK12345678"]})}
    meta = {"pixel_id": "1234567890", "pixel_type": "facebook_pixel"}
    pixels = visit.unless("pixel-gone", [google, meta], [google])
    listed = json.dumps([{"configuration": json.dumps(each), "type": "APP"} for each in pixels])
    waits = visit.unless("consent-first", "", ' type="text/plain" data-category="marketing"')
    return f"<script{waits}>var pixels = {{webPixelsConfigList: {listed}}};</script>"


def home(visit: Visit) -> Answer:
    who = {
        "@type": "Organization",
        "name": NAME,
        "url": visit.origin,
        "logo": f"{visit.origin}/l.png",
    }
    if "home-not-found" in visit.faults:
        return not_found(visit, 200)
    main = f"<p>Alltid {visit.unless('two-periods', 30, 60)} dagars öppet köp.</p>"
    main += cards(visit, visit.products[:4], "Ur ugnen")
    main = visit.unless("home-redesigned", main, '<img src="/cdn/kust.jpg" alt="Kusten">')
    data = visit.unless("no-organization", json_ld(who))
    return page(visit, "Keramik från kusten", visit.unless("home-blank", main, None), data)


def collection(visit: Visit, handle: str) -> Answer:
    if handle not in visit.collections:
        return not_found(visit)
    products = visit.unless("grid-gone", visit.products_in(handle)[:8], [])
    main = cards(visit, products, "Ur ugnen") if products else "<p>Här var det tomt.</p>"
    if not products and "collection-only-suggestions" in visit.faults:
        main += cards(visit, visit.products[3:7], "Andra gillar")
    main = visit.unless("cards-dead", main, main.replace("/products/", "/products/undefined-"))
    main = visit.unless("drawn", main, drawn(main))
    return page(visit, visit.collections[handle], visit.unless("collection-blank", main, None))


def not_found(visit: Visit, status: int = 404) -> Answer:
    onward = '<a href="/collections/all">Fortsätt handla</a>'
    return page(visit, "Sidan finns inte", onward, status=visit.unless("soft-404", status, 200))


def policy(visit: Visit, name: str) -> Answer:
    if name == "refund-policy" and "terms-page" in visit.faults:
        return not_found(visit)
    title, text = POLICIES[name]
    text = visit.unless("policy-empty", text, "&nbsp;") if name == "refund-policy" else text
    body = f'<div class="shopify-policy__body"><div class="rte"><p>{text}</p></div></div>'
    return page(visit, title, body)


def terms_page(visit: Visit) -> Answer:
    if "terms-page" not in visit.faults:
        return not_found(visit)
    return page(visit, "Villkor för köp", f"<h2>Returer</h2><p>{POLICIES['refund-policy'][1]}</p>")


def password(visit: Visit) -> Answer:
    form = '<input type="hidden" name="form_type" value="storefront_password">'
    return page(visit, "Vi öppnar snart", f'<form method="post" action="/password">{form}</form>')


def heading(visit: Visit, title: str) -> str:
    tag = visit.unless("no-heading", visit.theme.heading, "p")
    return f"<{tag}>{title}</{tag}>"


def cards(visit: Visit, products: list[Product], title: str) -> str:
    firsts = [visit.in_market("page", each).variants[0] for each in products]
    if "cards-zero" in visit.faults:
        firsts = [each._replace(cents=0, former_cents=None) for each in firsts]
    shown = (_card(visit, *pair) for pair in zip(products, firsts, strict=True))
    return f"<h2>{title}</h2><ul>{''.join(shown)}</ul>"


def _card(visit: Visit, product: Product, variant: Variant) -> str:
    return visit.theme.card(product, f"/products/{product.handle}", price(visit, variant))


def price(visit: Visit, variant: Variant) -> str:
    money, currency = visit.theme.money, visit.currency("page")
    former = money(variant.former_cents, currency) if variant.former_cents else ""
    return visit.theme.price(money(variant.cents, currency), former)


def drawn(html: str) -> str:
    """The same, but only once a script has run."""
    text = json.dumps(html).replace("<", r"\u003c")
    return f'<script>document.currentScript.insertAdjacentHTML("afterend", {text})</script>'


def json_ld(thing: Mapping[str, object]) -> str:
    data = json.dumps({"@context": "https://schema.org", **thing})
    return f'<script type="application/ld+json">{data}</script>'
