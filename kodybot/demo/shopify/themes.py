"""Three themes that mark the same store up in different ways."""

from collections.abc import Mapping

from kodybot.demo.shopify.goods import Product

Links = Mapping[str, str]


class Modern:
    """Landmarks, custom elements and labels for screen readers, as in Shopify's own themes."""

    theme_store_id: int | None = 887
    name, heading = "Dawn", "h1"
    head = "<style>.price__sale, .price--on-sale .price__regular { display: none }"
    head += " .price--on-sale .price__sale { display: block }</style>"

    def body(self, banner: str, menu: Links, content: str, footer: Links, pick: str) -> str:
        return (
            f"{banner}<header><nav>{links(menu)}</nav></header><main>{content}</main>"
            f"<footer>{links(footer)}</footer>"
        )

    def money(self, cents: int, currency: str) -> str:
        amount = f"{cents // 100:,}".replace(",", " ") + f",{cents % 100:02}"
        return f"{amount} kr" if currency == "SEK" else f"€{amount}"

    def price(self, now: str, former: str) -> str:
        label = '<span class="visually-hidden">Ordinarie pris</span>'
        return (
            f'<div class="price{" price--on-sale" * bool(former)}">'
            f'<div class="price__regular">{label} <span>{now}</span></div>'
            f'<div class="price__sale">{label} <s>{former}</s> <span>{now}</span></div></div>'
        )

    def button(self, variant: str, state: str, sold_out: bool) -> str:
        label = "Slutsåld" if sold_out else "Lägg i varukorgen"
        return f'<button type="submit" name="add"{state}><span>{label}</span></button>'

    def form(self, product: Product, variant: str, action: str, button: str) -> str:
        field = f'<input type="hidden" name="id" value="{variant}">'
        return (
            f'<form method="post" action="{action}" class="installment">{field}</form>'
            '<quantity-input><button name="minus" type="button">Minska</button>'
            '<button name="plus" type="button">Öka</button></quantity-input><product-form>'
            f'<form method="post" action="{action}">{field}{button}</form></product-form>'
        )

    def product(self, title: str, price: str, form: str, about: str, related: str) -> str:
        return f"{title}{price}{form}{about}<button>Dela</button>{related}"

    def card(self, product: Product, href: str, price: str) -> str:
        return f'<li class="card"><h3><a href="{href}">{product.title}</a></h3>{price}</li>'


class Classic(Modern):
    """Nothing but divs, the price above the name, and a product with its form on every page."""

    name, theme_store_id, heading = "Brooklyn", 730, "h2"
    head = ""

    def body(self, banner: str, menu: Links, content: str, footer: Links, pick: str) -> str:
        return (
            f'<div id="top">{banner}<a href="/"><img src="/l.png" alt="Hem"></a>{links(menu)}</div>'
            f'<div id="page">{content}</div>'
            f'<div id="bottom"><p>Veckans val</p><ul>{pick}</ul>{links(footer)}</div>'
        )

    def money(self, cents: int, currency: str) -> str:
        whole = f"{cents // 100:,}".replace(",", ".")
        if currency != "SEK":
            return f"{whole},{cents % 100:02} EUR"
        return f"{whole}<sup>{cents % 100:02}</sup> kr" if cents % 100 else f"{whole}:-"

    def price(self, now: str, former: str) -> str:
        was = f'<span class="compare-at">{former}</span> ' * bool(former)
        return f'<p>{was}<span id="ProductPrice">{now}</span></p>'

    def button(self, variant: str, state: str, sold_out: bool) -> str:
        return f'<input type="submit" value="{"Slut" if sold_out else "Handla"}"{state}>'

    def form(self, product: Product, variant: str, action: str, button: str) -> str:
        others = [each.id for each in product.variants if str(each.id) != variant]
        is_own = len(others) < len(product.variants) or not variant
        options = "".join(f'<option value="{id_}">Modell</option>' for id_ in others if is_own)
        select = (
            f'<select name="id"><option value="{variant}" selected>Val</option>{options}</select>'
        )
        return f'<form action="{action}" method="post">{select}{button}</form>'

    def product(self, title: str, price: str, form: str, about: str, related: str) -> str:
        return f"<div>{price}{title}{about}{form}</div><div>{related}</div>"

    def card(self, product: Product, href: str, price: str) -> str:
        first = product.variants[0]
        quick = self.form(product, str(first.id), "/cart/add", '<input type="submit" value="Köp">')
        link = f'<a href="/collections/all{href}">{product.title}</a>'
        return f"<li><div>{link}</div>{price}{quick * first.available}</li>"


class Scripted(Modern):
    """Generated class names, English words, and a button that buys by script, with no form."""

    name, theme_store_id, heading = "Horizon", None, "h1"
    head = '<script src="/cdn/theme.js" defer></script>'

    def body(self, banner: str, menu: Links, content: str, footer: Links, pick: str) -> str:
        return (
            f'<div class="x1">{banner}<details><summary>Menu</summary>{links(menu)}</details></div>'
            f'<div role="main" class="x2">{content}</div><footer>{links(footer)}</footer>'
            f'<dialog class="x3"><h2>Goes well with your cart</h2><ul>{pick}</ul></dialog>'
        )

    def money(self, cents: int, currency: str) -> str:
        return f"{currency}&nbsp;{cents / 100:,.2f}"

    def price(self, now: str, former: str) -> str:
        return f'<div class="x4"><b>{now}</b>{f" <del>{former}</del>" * bool(former)}</div>'

    def button(self, variant: str, state: str, sold_out: bool) -> str:
        label = "Gone for now" if sold_out else "I want it"
        return f'<button type="button" class="x5" data-item="{variant}"{state}>{label}</button>'

    def form(self, product: Product, variant: str, action: str, button: str) -> str:
        return button if action == "/cart/add" else button.replace("data-item", "title")

    def product(self, title: str, price: str, form: str, about: str, related: str) -> str:
        care = "".join(f"<p>Care tip {number}: wash by hand.</p>" for number in range(1, 13))
        wrap = "<p>Gift wrapping is SEK 29.00</p>"
        return f"<header>{title}</header>{wrap}{about}{care}<div>{price}{form}</div>{related}"

    def card(self, product: Product, href: str, price: str) -> str:
        link = f'<a class="x6" href="{href}?_pos=1" aria-label="{product.title}"></a>'
        return f"<product-card>{link}<div><p>{product.title}</p>{price}</div></product-card>"


THEMES = {"modern": Modern(), "classic": Classic(), "scripted": Scripted()}


def links(labels: Links) -> str:
    return " ".join(f'<a href="{path}">{label}</a>' for path, label in labels.items())
