"""Checks of one page, which hold for any shop."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote

from kodybot.parsing.shop_page import Role, ShopPage
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.utils.phrases import phrase
from kodybot.web.responses import describe
from kodybot.web.urls import path_of, redact, resolve, without_www

LONGEST_TITLE, LONGEST_DESCRIPTION = 70, 320
PAGES: dict[Role, str] = {
    "home": phrase("home page"),
    "product": phrase("product page"),
    "collection": phrase("collection page"),
    "policy": phrase("policy page"),
    "page": phrase("page"),
}

_LANGUAGE = re.compile(r"x-default|[a-z]{2,3}(?:-[a-z]{4})?(?:-(?!uk)[a-z]{2}|-\d{3})?").fullmatch
THEME_ERROR = re.compile(
    r"Liquid (?:syntax )?error\b.{0,150}|[Tt]ranslation missing: [\w.-]{1,80}"
).search


@dataclass
class Answered:
    """What a page that should exist answered. A refusal is no such answer."""

    url: str
    status: int
    role: Role = "page"
    failure: str = ""
    """What is wrong, if the status does not say it."""


@check("error", "Restore the page, or redirect its address and stop listing it.")
def page_broken(page: Answered) -> Iterator[Problem]:
    """A page that should exist answers with an error, with no page, or not at all."""
    if page.failure or page.status >= 400:
        evidence = page.failure or f"It answered {describe(page.status)}."
        status = None if 0 < page.status < 400 else page.status
        yield Problem(f"The {PAGES[page.role]} does not open.", evidence, status=status)


@check("error", "Remove noindex from the theme, the app or the seo.hidden field that sets it.")
def noindex(page: ShopPage) -> Iterator[Problem]:
    """A page tells search engines to leave it out."""
    if page.noindex and page.role != "policy":
        said = (*page.headers, *page.document.meta)
        lines = [f"{name}: {value[:80]}" for name, value in said if re.search("robots|bot$", name)]
        yield Problem("The page is marked noindex, so Google drops it.", "; ".join(lines))


@check("error", "Let the theme's canonical link be {{ canonical_url }}, the page's own address.")
def canonical_wrong(page: ShopPage) -> Iterator[Problem]:
    """The canonical address is another page's."""
    canonical = page.document.canonical
    if canonical and _identity(canonical) != _identity(page.final_url):
        yield Problem(
            "The page names another page as its canonical address.",
            f"{redact(page.final_url)} has the canonical address {redact(canonical)}",
        )


@check("info", 'Add <link rel="canonical"> with the page\'s own address.')
def canonical_missing(page: ShopPage) -> Iterator[Problem]:
    """The page names no canonical address."""
    if not page.document.canonical:
        yield Problem("The page has no canonical address.", "No canonical link in <head>.")


@check("warning", "Open the theme's code at the place that the message names.")
def theme_error(page: ShopPage) -> Iterator[Problem]:
    """Visitors see an error message from the theme."""
    if _may_show_error(page) and (found := THEME_ERROR("\n".join(page.lines))):
        # Its start names the file and the line. The rest may be the page's own words.
        cause = f"theme-error {found[0][:60]}"
        yield Problem(
            "The page shows an error from the theme.", phrase(f"“{found[0]}”"), cause=cause
        )


@check("warning", "Give the page a title that says what it offers.")
def title_missing(page: ShopPage) -> Iterator[Problem]:
    """The page has no title."""
    if not page.title:
        yield Problem("The page has no title.", "<title> is missing or empty.")


@check("info", f"Shorten the title to {LONGEST_TITLE} characters, with the main words first.")
def title_long(page: ShopPage) -> Iterator[Problem]:
    """Search results cut the title short."""
    if (length := len(page.title)) > LONGEST_TITLE:
        yield Problem(f"The title is {length} characters long.", f"“{page.title[:150]}”")


@check("warning", "Write a meta description of one or two sentences.")
def description_missing(page: ShopPage) -> Iterator[Problem]:
    """The page has no meta description."""
    if not page.description and page.role != "policy":
        yield Problem("The page has no description.", "The meta description is missing or empty.")


@check("info", "Shorten the description to one or two sentences.")
def description_long(page: ShopPage) -> Iterator[Problem]:
    """The meta description is far longer than search results show."""
    if (length := len(page.description)) > LONGEST_DESCRIPTION:
        yield Problem(f"The description is {length} characters.", f"“{page.description[:150]}…”")


@check("warning", "Give the page one <h1> that names its subject.")
def h1_missing(page: ShopPage) -> Iterator[Problem]:
    """The page has no main heading."""
    if not any(level == 1 for level, _ in page.headings):
        yield Problem("The page has no main heading.", f"No h1 in {len(page.headings)} headings.")


@check("info", "Use one <h1>, and go down one level at a time.")
def heading_order(page: ShopPage) -> Iterator[Problem]:
    """The page has several main headings, or skips a level."""
    if len(main := [text for level, text in page.headings if level == 1]) > 1:
        evidence = f"“{' | '.join(main[:5])}”"
        yield Problem(f"The page has {len(main)} main headings (h1).", evidence, "h1")
    for (before, _), (level, text) in pairwise(page.headings):
        if level > before + 1:
            yield Problem("The headings skip a level.", f"h{level} “{text}” follows h{before}.")
            return


@check("warning", "List each language once, this page too, with a valid code and a full address.")
def hreflang_wrong(page: ShopPage) -> Iterator[Problem]:
    """The hreflang links are such that Google ignores them."""
    seen: dict[str, str] = {}
    faults = []
    for language, href in page.hreflang:
        if not _LANGUAGE(language.lower()):
            faults.append(phrase(f"“{language[:20]}” is not a language code"))
        elif not href.lower().startswith(("http://", "https://")):
            faults.append(phrase(f"the address for {language} is not a full one"))
        elif seen.setdefault(language.lower(), href) != href:
            faults.append(phrase(f"{language} has two addresses"))
    targets = {resolve(href, page.final_url) for _, href in page.hreflang}
    if targets and _identity(page.final_url) not in map(_identity, filter(None, targets)):
        faults.append(phrase("none of them is the page itself"))
    if faults:
        yield Problem("The page's hreflang links are faulty.", "; ".join(faults[:8]))


@check("warning", "Correct the JSON-LD. An unescaped quote or a trailing comma is the usual cause.")
def structured_data_invalid(page: ShopPage) -> Iterator[Problem]:
    """Structured data on the page is not valid JSON."""
    if broken := page.unreadable_json_ld:
        yield Problem("The page's structured data cannot be read.", f"Invalid JSON-LD: {broken}")


@check("warning", "Add Product structured data with a name and an offer.")
def product_data_missing(page: ShopPage) -> Iterator[Problem]:
    """A product page lacks the structured data that search results and AI services read."""
    if page.role != "product" or page.document.tree.css_first('[itemtype$="/Product"]'):
        return
    if not page.product:
        if page.unreadable_json_ld:
            raise CannotTell
        yield Problem("The product has no structured data.", "No Product in JSON-LD or microdata.")
    elif not (page.product.get("offers") or page.product.get("hasVariant")):
        yield Problem("The product's structured data has no price.", "Product has no offers.")


@check("warning", 'Describe each image in its alt text, or use alt="" for decoration.')
def alt_text_missing(page: ShopPage) -> Iterator[Problem]:
    """Images have no alt text."""
    if images := page.images_without_alt:
        sources = ", ".join(map(redact, images[:5]))
        yield Problem(f"Images without alt text: {len(images)}.", sources or "<img> without alt")


@check("warning", "Add Organization structured data with the store's name, address and logo.")
def organization_missing(page: ShopPage) -> Iterator[Problem]:
    """The home page does not say in structured data who runs the store."""
    if page.role == "home" and not (page.organization or {}).get("name"):
        yield Problem("The home page has no Organization data.", "None with a name in JSON-LD.")


@check("info", "Set a social sharing image and title under Online Store > Preferences.")
def social_card_incomplete(page: ShopPage) -> Iterator[Problem]:
    """A shared link to the page gets no proper card."""
    missing = [name for name in ("og:title", "og:description", "og:image") if not page.meta(name)]
    if missing and page.role in ("home", "product"):
        yield Problem("The page's social card is incomplete.", f"Missing: {', '.join(missing)}")


def _may_show_error(page: ShopPage) -> bool:
    """Telling what is visible costs more than this look."""
    if not ((body := page.document.tree.body) and (anywhere := _error_words(body.text()))):
        return False
    # Many themes' scripts and styles have the words, in a comment or as a missing translation.
    return anywhere > sum(_error_words(code.text()) for code in body.css("script, style"))


def _error_words(text: str) -> int:
    return text.count("Liquid ") + text.count("ranslation missing")


def _identity(url: str) -> tuple[str, str]:
    """What stays the same between the addresses that a shop has for one page."""
    path = re.sub(r"/collections/[^/]+(?=/products/)", "", unquote(path_of(url)))
    return without_www(url), path.rstrip("/").lower()


HEALTH = (page_broken, noindex, canonical_wrong, theme_error, structured_data_invalid)
"""What breaks overnight."""
CRAFT = (
    *(title_missing, title_long, description_missing, description_long, h1_missing, heading_order),
    *(canonical_missing, hreflang_wrong, product_data_missing, alt_text_missing),
)
PRESENTATION = (organization_missing, social_card_incomplete)
