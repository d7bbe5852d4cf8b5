"""Checks of what lets search engines and AI services find the store's pages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kodybot.items.findings import AI_SHUT_OUT
from kodybot.tasks.checks import CannotTell, Problem, check
from kodybot.todas.items import RankingPage
from kodybot.utils.phrases import phrase
from kodybot.web import ai_robots
from kodybot.web.canonical import same_address
from kodybot.web.responses import describe
from kodybot.web.robots import Rules
from kodybot.web.urls import path_of, redact

SHRUNK_TO = 0.75


@dataclass
class RobotsFile:
    url: str
    status: int
    body: bytes
    pages: list[str]
    """Pages that should be open: the home page, a product and a collection."""

    def closing(self, rules: Rules) -> str | None:
        if self.status >= 500:
            raise CannotTell
        for page in self.pages:
            if (rule := rules.deciding_rule(page)) and not rule.allows:
                return phrase(f"{path_of(page)} is closed by {rule}")
        return None


@dataclass
class SitemapRead:
    url: str
    broken: dict[str, str] = field(default_factory=dict)
    """Each file that is at fault, and how."""
    is_whole: bool = True
    files_left: int = 0
    """Named, but beyond the number that the task reads."""
    pages: int = 0
    products: int = 0
    pages_before: int = 0
    products_listed: int = 0
    """In the store's product list."""
    holds: dict[str, None] = field(default_factory=dict)
    """Which of the pages that were asked about it lists."""


@dataclass
class Listed:
    """A page that the sitemap lists."""

    url: str
    answer: RankingPage


@dataclass
class Ranked:
    """A page that Search Console reports."""

    url: str
    answer: RankingPage
    in_sitemap: bool | None

    def problem(self, message: str, evidence: str, **details: Any) -> Problem:
        if (clicks := self.answer.clicks) is not None:
            traffic = phrase(f"Clicks: {clicks}, impressions: {self.answer.impressions}.")
            evidence = f"{evidence} {traffic}"
        return Problem(message, evidence, **details)


@check("error", "Repair templates/robots.txt.liquid. Google stops crawling while the file fails.")
def robots_broken(robots: RobotsFile) -> Iterator[Problem]:
    """robots.txt answers with a server error."""
    if robots.status >= 500:
        yield Problem("robots.txt cannot be read.", f"It answered {describe(robots.status)}.")


@check("critical", "Remove the rule from templates/robots.txt.liquid.")
def robots_closes_google(robots: RobotsFile) -> Iterator[Problem]:
    """robots.txt closes the home page, products or collections to Googlebot."""
    if closing := robots.closing(rules := Rules.parse(robots.body, "Googlebot")):
        # A rule for every robot is also what shuts the AI robots out.
        cause = "" if rules.named else AI_SHUT_OUT
        yield Problem("robots.txt shuts Google out.", f"For Googlebot, {closing}", cause=cause)


@check("warning", "Remove the rule from templates/robots.txt.liquid, or mute this if it is meant.")
def robots_closes_ai(robots: RobotsFile) -> Iterator[Problem]:
    """robots.txt closes those pages to AI robots. Closing it to one more is a new finding."""
    text, for_all = robots.body.lower(), robots.closing(Rules.parse(robots.body, "*"))
    closed = {
        token: closing
        for token, robot in ai_robots.known().items()
        if token != "Googlebot"
        and (for_all or token.lower().encode() in text)
        and (closing := robots.closing(robot.rules_in(robots.body)))
    }
    if closed:
        names = ", ".join(closed)
        evidence = f"{next(iter(closed.values()))}. Shut out: {names}"
        about = f"{len(closed)}: {names}"
        yield Problem("robots.txt shuts AI robots out.", evidence, about, cause=AI_SHUT_OUT)


@check("error", "Open the file in a browser. An app or a redirect may have taken its address.")
def sitemap_broken(sitemap: SitemapRead) -> Iterator[Problem]:
    """The sitemap, or a file that it names, is missing or not well-formed."""
    if sitemap.broken:
        files = "; ".join(f"{redact(url)}: {why}" for url, why in [*sitemap.broken.items()][:5])
        yield Problem("The sitemap is broken.", files)
    elif not sitemap.is_whole:
        raise CannotTell


@check("warning", "Check whether products were unpublished, deleted or hidden by mistake.")
def sitemap_shrunk(sitemap: SitemapRead) -> Iterator[Problem]:
    """The sitemap has lost a quarter of its pages, or lacks most of the products."""
    if sitemap.broken or not sitemap.is_whole:
        raise CannotTell
    if has_shrunk(sitemap.pages_before, sitemap.pages):
        evidence = f"It lists {sitemap.pages:,} pages, and listed {sitemap.pages_before:,} before."
        yield Problem("The sitemap has shrunk.", evidence)
    elif sitemap.products * 2 < sitemap.products_listed or not sitemap.pages:
        evidence = (
            f"It lists {sitemap.products} products, /products.json {sitemap.products_listed}."
        )
        yield Problem("The sitemap lacks most of the products.", evidence)


def has_shrunk(before: int, now: int) -> bool:
    return now <= before * SHRUNK_TO and before - now >= 3


@check("info", "List the address that it leads to instead.")
def sitemap_page_redirects(page: Listed) -> Iterator[Problem]:
    """A page in the sitemap redirects."""
    if page.answer.redirects:
        evidence = f"It leads to {redact(page.answer.final_url)}"
        yield Problem("The sitemap lists an address that redirects.", evidence)


@check("error", "Restore the page, or redirect its address to the closest one.")
def ranking_page_lost(page: Ranked) -> Iterator[Problem]:
    """A page that ranks in Google is gone, noindex, or redirected to the home page."""
    answer = page.answer
    if answer.status != 200 or answer.noindex:
        yield page.problem(
            "A ranking page cannot be indexed.",
            f"Now {answer.reason}.",
            cause=f"ranking {redact(page.url)}",
            status=answer.status if answer.status >= 400 else None,
        )
    elif answer.redirects and path_of(answer.final_url) == "/" != path_of(page.url):
        message = "A ranking page redirects to the home page, which Google takes as gone."
        yield page.problem(message, f"It leads to {answer.final_url}.", severity="warning")


@check("info", "Point the store's own links at the new address.")
def ranking_page_moved(page: Ranked) -> Iterator[Problem]:
    """A page that ranks redirects, or names another canonical address."""
    target = page.answer.canonical or page.answer.final_url
    if page.answer.status == 200 and not same_address(target, page.url):
        yield page.problem("A ranking page has moved.", f"It is now {redact(target)}.")


@check("warning", "Check that the page is published and not hidden from search engines.")
def ranking_page_not_in_sitemap(page: Ranked) -> Iterator[Problem]:
    """A working page that ranks is not in the sitemap."""
    if page.in_sitemap is None:
        raise CannotTell
    # Shopify lists neither these nor filtered and paged addresses.
    never_listed = "?" in page.url or "/policies/" in page.url or page.url.endswith("/all")
    stands = page.answer.indexable and not page.answer.redirects and path_of(page.url) != "/"
    if stands and not page.in_sitemap and not never_listed:
        yield page.problem("A ranking page is not in the sitemap.", "It answers 200.")


ROBOTS = (robots_broken, robots_closes_google, robots_closes_ai)
SITEMAP = (sitemap_broken, sitemap_shrunk)
RANKING = (ranking_page_lost, ranking_page_moved, ranking_page_not_in_sitemap)
