"""The sample store's product page."""

from kodybot.demo.server import Answer
from kodybot.demo.shopify import pages
from kodybot.demo.shopify.goods import ON_REQUEST, Product, decimal
from kodybot.demo.shopify.visit import Visit

_IN_PLACE_OF_THE_PRICE = {
    "price-gone": "",
    "price-liquid-error": "Liquid error (snippets/price line 9): divided by 0",
    "price-unrendered": "<p>{{ product.price | money }}</p>",
}
_BUTTON_STATES = {"button-disabled": " disabled", "button-hidden": ' style="display: none"'}


def product(visit: Visit, listed: Product) -> Answer:
    is_last = listed == visit.products[-1]
    if "product-blank" in visit.faults or (is_last and "one-blank" in visit.faults):
        return pages.page(visit, listed.title, None, _data(visit, listed))
    listed = visit.unless("product-swapped", listed, visit.products[0])
    shown = visit.as_told_by("page", listed)
    price, form = _price(visit, shown), _form(visit, shown)
    is_bare = not shown.available and "sold-out-bare" in visit.faults
    if is_bare or listed.handle == ON_REQUEST.handle:
        price, form = "", "<p>Mejla oss.</p>"
    if is_last and "one-form-gone" in visit.faults:
        form = ""
    if "drawn" in visit.faults:
        price, form = pages.drawn(price), pages.drawn(form)
    for fault, part in (("price-styled-away", price), ("form-styled-away", form)):
        if fault in visit.faults:
            hidden = '<style>#app .block { display: none !important }</style><div id="app">'
            hidden += f'<div class="block">{part}</div></div>'
            price, form = (hidden, form) if part is price else (price, hidden)
    alt = visit.unless("no-alt", f' alt="{listed.title}"')
    about = (
        f'<img src="/cdn/{listed.handle}.jpg"{alt}><p>{listed.description}</p>'
        "<p>Leverans inom 2–4 vardagar.</p>"
    )
    others = [each for each in visit.products[:3] if each.id != listed.id][:2]
    related = pages.cards(visit, others, "Du kanske också gillar") if others else ""
    main = visit.theme.product(pages.heading(visit, listed.title), price, form, about, related)
    hidden = '<meta name="robots" content="noindex">' * visit.is_hidden(listed)
    return pages.page(visit, listed.title, main, _data(visit, listed) + hidden, has_heading=True)


def _price(visit: Visit, product: Product) -> str:
    variant = product.variants[0]
    for fault, text in _IN_PLACE_OF_THE_PRICE.items():
        if fault in visit.faults:
            return text
    if variant.former_cents and "price-before-sale" in visit.faults:
        variant = variant._replace(cents=variant.former_cents, former_cents=None)
    return pages.price(visit, visit.unless("price-shows-zero", variant, variant._replace(cents=0)))


def _form(visit: Visit, product: Product) -> str:
    if "form-gone" in visit.faults:
        return ""
    chosen = next((each for each in product.variants if each.available), product.variants[0])
    variant = visit.unless("form-wrong-item", str(chosen.id), "999")
    state = "".join(said for fault, said in _BUTTON_STATES.items() if fault in visit.faults)
    if len(product.variants) > 1 and "choose-first" in visit.faults:
        # Its script makes the button ready once a size is chosen.
        options = "".join(f'<option value="{v.id}">{v.title}</option>' for v in product.variants)
        select = f'<select name="id"><option value="">Välj storlek</option>{options}</select>'
        return f'<form action="/cart/add">{select}<button disabled>Välj storlek</button></form>'
    button = visit.theme.button(
        variant, state if chosen.available else " disabled", not chosen.available
    )
    action = visit.unless("form-wrong-address", "/cart/add", "/old-cart/put")
    return visit.theme.form(product, variant, action, visit.unless("button-gone", button))


def _data(visit: Visit, product: Product) -> str:
    offers = [
        {
            "@type": "Offer",
            "url": f"{visit.origin}{visit.path}?variant={each.id}",
            "price": visit.unless("json-ld-cents", decimal(each.cents), each.cents),
            "priceCurrency": visit.unless("json-ld-currency", visit.currency("page"), "EUR"),
            "availability": f"https://schema.org/{'InStock' if each.available else 'OutOfStock'}",
        }
        for each in visit.as_told_by("json-ld", product).variants
    ]
    data = pages.json_ld({"@type": "Product", "name": product.title, "offers": offers})
    data = visit.unless("json-ld-broken", data, data.replace("]}", "],}"))
    return "" if "no-product-data" in visit.faults else data
