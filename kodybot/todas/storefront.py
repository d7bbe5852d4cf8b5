"""What any shop's page gives away: its platform, and the way to its products and policies."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from kodybot.parsing.document import squeeze
from kodybot.parsing.shop_page import Role, ShopPage, role_of
from kodybot.web.private_paths import is_private
from kodybot.web.urls import path_of, resolve, site_of

SHOPIFY, WOOCOMMERCE = "shopify", "woocommerce"

# Looked for in the addresses of scripts and styles and the like, never in the page's words.
_MARKS = {
    WOOCOMMERCE: r"/plugins/woocommerce|\bwoocommerce\b",
    SHOPIFY: r"cdn\.shopify\.com/(?!.*buy-?button)|/cdn/shop/|/cdn/shopifycloud/|\bshopify-[cds]"
    r"|^shopify$|\bshopify\.(?:theme|shop) ?=",
    "magento": r"text/x-magento-init|/static/(?:version\d+/)?frontend/|\bmagento\b",
    "prestashop": r"\bprestashop\b",
    "shopware": r"\bshopware\b",
    "bigcommerce": r"\.bigcommerce\.com/",
    "salesforce": r"/demandware\.static/",
    "wix": r"static\.parastorage\.com|^wix\.com",
    "squarespace": r"\.squarespace\.com/",
    "quickbutik": r"quickbutik\.com/",
    "jetshop": r"jetshop\.(?:se|io)/",
    "starweb": r"starwebserver\.se/",
    "wikinggruppen": r"\bwikinggruppen\b",
    "abicart": r"(?:abicart|textalk)\.(?:com|se)/",
}
_POLICIES = {
    "refund": r"refund|retur(?:n|er|policy|r[äa]tt|villkor|\b)|[åa]ngerr[äa]tt|[åa]terbetalning"
    r"|[öo]ppet.k[öo]p|fortrydelse|returret",
    "shipping": r"shipping|fra[kg]t|leverans|levering|forsendelse|delivery",
    "terms": r"terms|villkor|betingelser|vilk(?:å|aa?)r",
    "privacy": r"privacy|integritet|personuppgift|dataskydd|sekretess|privatliv|persondata",
}
POLICIES = tuple(_POLICIES)
_SHOPIFY_POLICIES = dict(
    refund="refund-policy",
    shipping="shipping-policy",
    terms="terms-of-service",
    privacy="privacy-policy",
)
# All that a policy's name is made of, so that "Tävlingsvillkor" and "Return to nature" are none.
_NAMES_A_POLICY = re.compile(
    r"(?:(?:refund|retur(?:n|er|nering|ret|r[äa]tt)?|[åa]ngerr[äa]tt|[åa]terbetalning(?:ar)?|[öo]ppet"
    r"|k(?:[öoø]|oe)[pb]|fortrydelse|ret|shipping|fra[kg]t|leverans(?:er)?|levering|forsendelse|deliver"
    r"|term|villkor|betingelser|vilk(?:å|aa?)r|privacy|integritet|personuppgift(?:er)?|dataskydd"
    r"|sekretess|privatliv|persondata|polic(?:y|ies)|politik|info(?:rmation)?|condition|exchange"
    r"|byten?|ombytning|bytte|reklamation(?:er)?|betalning|betaling|payment|cookie|handel|salg|sale"
    r"|f[öo]rs[äa]ljning|allm[äa]nna|general|service|purchase|v[åa]ra|our|och|o|og|and|of|y)s?"
    r"[\W\d_]*+){1,8}"
).fullmatch
_NARROWER_TERMS = "|".join(words for kind, words in _POLICIES.items() if kind != "terms")
_NOT_FOR_US = re.compile(
    r"/(?:search|s[öo]k|feed|apps|blogs|wp-json|\.well-known)(?:/|$)"
    r"|\.(?!html?$|php$|aspx?$)[a-z]{2,5}$",
    re.IGNORECASE,
).search
_PLAIN_QUERY = re.compile(r"(?:p|product|product_cat|page_id|id|products?_id)=[\w%-]+").fullmatch
_SHAPES: dict[Role, str] = {
    "product": r".*/(?:p|artikel|item|vara)/.+|.*-p-?\d+(?:\.html)?/?|.*\?products?(?:_id)?=.+",
    "collection": r"(?:/[a-z]{2})?/(?:shop|butik|c/.+|categories/.+|kategorier/.+)/?"
    r"|.*\?product_cat=.+",
}
_IN_A_PRODUCT_CARD = (
    'a.woocommerce-LoopProduct-link, a[class*="product" i]:not([class*="categor" i]),'
    ' :is(li.product, [class*="product-card" i], [class*="product-item" i],'
    ' [itemtype$="/Product"]) a'
)


class Storefront:
    def __init__(self, page: ShopPage) -> None:
        self._page, self._site = page, site_of(page.final_url)

    @cached_property
    def platform(self) -> str | None:
        marks = "\n".join(self._marks()).lower()
        return next((name for name, mark in _MARKS.items() if re.search(mark, marks, re.M)), None)

    def pages(self, role: Role) -> list[str]:
        """The shop's own product or collection pages that this page links to."""
        found = [url for url, _, its_role in self._all_links if its_role == role]
        if role == "product":
            cards = self._links(f":is({_IN_A_PRODUCT_CARD}):not(nav a, header a, footer a)")
            found += (url for url, _, its_role in cards if its_role == "page")
        return list(dict.fromkeys(found))

    def policies(self) -> dict[str, str]:
        """The address of each kind of policy. Shopify has them in fixed places, linked or not."""
        links = [
            (url, f"{words if len(words) <= 40 else ''} {unquote(path_of(url))[-60:]}".lower())
            for url, words, role in self._all_links
            if role in ("policy", "page")
        ]
        links.sort(key=lambda link: "/policies/" not in link[0])
        found = {}
        for name, words in _POLICIES.items():
            url = next((url for url, text in links if re.search(words, text)), None)
            if not url and self.platform == SHOPIFY:
                policy = _SHOPIFY_POLICIES[name]
                usual = resolve(f"/policies/{policy}", self._page.final_url)
                url = self.policy_pages().get(policy, usual)
            if url:
                found[name] = url
        return found

    def policy_pages(self) -> dict[str, str]:
        """The ordinary pages that stand for Shopify's policies, by those policies' names.

        General terms stand for those on returns and shipping too.
        """
        named = [
            (url, name)
            for url, words, _ in self._links('a[href*="pages/"]')
            for name in (
                unquote(path_of(url)).rstrip("/").rpartition("/")[2].lower(),
                words.lower(),
            )
            if len(name) <= 60 and _NAMES_A_POLICY(name)
        ]
        found = {
            kind: url
            for kind, words in _POLICIES.items()
            for url, name in reversed(named)
            if re.search(words, name)
            # "Leveransvillkor" are not the general terms.
            and not (kind == "terms" and re.match(_NARROWER_TERMS, name))
        }
        general = dict.fromkeys(("refund", "shipping"), found["terms"]) if "terms" in found else {}
        return {_SHOPIFY_POLICIES[kind]: url for kind, url in (general | found).items()}

    @cached_property
    def _all_links(self) -> list[tuple[str, str, Role]]:
        return list(self._links("a[href]"))

    def _links(self, selector: str) -> Iterator[tuple[str, str, Role]]:
        """Each address once, as menus repeat them, with the first words that it has."""
        document, by_href = self._page.document, dict[str, str]()
        for node in document.tree.css(selector):
            if (href := node.attrs.get("href")) and not by_href.get(href):
                by_href[href] = squeeze(node.text())
        for href, words in by_href.items():
            url = resolve(href, document.base)
            if url and site_of(url) == self._site and (plain := as_a_visitor(url)):
                yield plain, words, role_in_shop(plain)

    def _marks(self) -> Iterator[str]:
        document = self._page.document
        yield from (v for n, v in self._page.headers if n in ("powered-by", "x-powered-by"))
        yield from (SHOPIFY for name, _ in self._page.headers if name == "x-shopid")
        for name, value in document.meta:
            yield value if name == "generator" else name
        for node in document.tree.css(
            'script, link[href]:not([rel="canonical"], [rel="alternate"]), body'
        ):
            tag = node.attributes
            yield from (tag.get(name) or "" for name in ("src", "href", "type", "class"))
            if node.tag == "script" and (
                found := re.search(r"Shopify\.(?:theme|shop) ?=", node.text())
            ):
                yield found[0]


def role_in_shop(url: str) -> Role:
    """Like `role_of`, with the shapes that other platforms' addresses have."""
    rest = url[url.index("/", 8) :].lower()
    shaped = (role for role, shape in _SHAPES.items() if re.fullmatch(shape, rest))
    known = role_of(url)
    if known == "page" or "?" in rest:
        return next(shaped, "page" if known == "home" else known)
    return known


def as_a_visitor(url: str) -> str | None:
    """Without filters and actions such as add-to-cart. None for a cart, a search or a data file."""
    address, _, query = url.partition("?")
    if is_private(url) or _NOT_FOR_US(unquote(path_of(url))):
        return None
    return url if _PLAIN_QUERY(query) else address
