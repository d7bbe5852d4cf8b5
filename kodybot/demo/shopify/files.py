"""The sample store's robots.txt, sitemaps and product feed."""

from kodybot.demo.server import Answer, text_file
from kodybot.demo.shopify.goods import Product, Variant, decimal
from kodybot.demo.shopify.visit import Visit

_CLOSED = "/admin /cart/ /cart.js /checkout /checkouts/ /orders /account /collections/*sort_by*"
_SITEMAPS = ("products_1.xml?from=1&amp;to=9", "pages_1.xml", "collections_1.xml")


def robots(visit: Visit) -> Answer:
    rules = "".join(f"Disallow: {path}\n" for path in _CLOSED.split())
    google = visit.unless("robots-google", "", "User-agent: Googlebot\nDisallow: /products/\n")
    ai = visit.unless("robots-ai", "", "User-agent: GPTBot\nUser-agent: ClaudeBot\nDisallow: /\n")
    return text_file(
        f"User-agent: *\nAllow: /\n{rules}\n{google}{ai}Sitemap: {visit.origin}/sitemap.xml"
    )


def sitemap(visit: Visit, part: str) -> Answer:
    if not part:
        folders = visit.unless("languages", ("",), ("", "/da", "/de", "/en", "/fi"))
        files = [f"{visit.origin}{folder}/sitemap_{s}" for folder in folders for s in _SITEMAPS]
        return _xml("sitemapindex", "sitemap", files)
    products = visit.unless("sitemap-shrunk", visit.products, [])
    paths = {
        "_products_1": [
            "/",
            *(f"/products/{each.handle}" for each in products if not visit.is_hidden(each)),
        ],
        "_pages_1": ["/pages/om-oss"],
        "_collections_1": [
            f"/collections/{handle}" for handle in visit.collections if handle != "all"
        ],
    }
    if part not in paths or (part == "_products_1" and "from" not in visit.query):
        return Answer(status=404)
    answer = _xml(
        "urlset",
        "url",
        [visit.origin + visit.path.rpartition("/")[0] + path for path in paths[part]],
    )
    if part == "_products_1" and "sitemap-broken" in visit.faults:
        answer.body = str(answer.body)[:-20]
    return answer


def feed(visit: Visit) -> Answer:
    products = [visit.as_told_by("feed", product) for product in visit.products]
    items = "".join(
        _item(visit, each, variant)
        for each in products
        for variant in each.variants
        if variant.cents
    )
    rss = f'<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>'
    return Answer(rss, type="application/xml")


def _item(visit: Visit, product: Product, variant: Variant) -> str:
    fields = {
        "id": f"shopify_SE_{product.id}_{variant.id}",
        "title": product.title,
        "description": product.description,
        "link": f"{visit.origin}/products/{product.handle}?variant={variant.id}",
        "image_link": visit.unless("feed-field", f"{visit.origin}/cdn/{product.handle}.jpg"),
        "price": f"{decimal(variant.former_cents or variant.cents)} SEK",
        "availability": "in_stock" if variant.available else "out of stock",
        "shipping": "<g:country>SE</g:country><g:price>49.00 SEK</g:price>",
    }
    if "structured-title" in visit.faults:
        source = "<g:digital_source_type>trained_algorithmic_media</g:digital_source_type>"
        for name in ("title", "description"):
            fields[f"structured_{name}"] = f"{source}<g:content>{fields.pop(name)}</g:content>"
    if variant.former_cents:
        end = visit.unless("feed-sale-over", "2099", "2021")
        fields["sale_price"] = f"{decimal(variant.cents)} SEK"
        fields["sale_price_effective_date"] = f"2020-01-01T00:00+0100/{end}-01-01T00:00+0100"
    return f"<item>{''.join(f'<g:{k}>{v}</g:{k}>' for k, v in fields.items() if v)}</item>"


def _xml(root: str, tag: str, urls: list[str]) -> Answer:
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    body = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    return Answer(f'<?xml version="1.0" encoding="UTF-8"?>{body}', type="application/xml")
