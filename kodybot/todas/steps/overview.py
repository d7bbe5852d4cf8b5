"""A round of a store within 25 pages, and the launch checklist that it answers."""

from kodybot.policy import Policy
from kodybot.tasks.checks import Check
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks import pages, search_engines, settings, store
from kodybot.todas.items import Checklist, Step
from kodybot.todas.steps.catalogue import read_catalogue
from kodybot.todas.steps.collections import read_collections
from kodybot.todas.steps.home_page import read_home_page
from kodybot.todas.steps.menu import judge_home_page
from kodybot.todas.steps.pages import read_policies
from kodybot.todas.steps.products import read_products
from kodybot.todas.steps.search_engines import read_robots, read_sitemap
from kodybot.todas.steps.settings import read_settings

PRODUCTS, COLLECTIONS, SITEMAP_FILES = 4, 2, 6
LAUNCH: dict[str, tuple[Check, ...]] = {
    "The store is open, without a password": store.OPEN,
    "Its domains lead to it over https": (settings.https_missing, settings.domain_not_redirected),
    "Language and currency fit the market": (settings.language_wrong, settings.currency_wrong),
    "Something is in stock": store.STOCK,
    "The policies are written": store.POLICIES,
    "The pages open without errors": (pages.page_broken, pages.theme_error),
    "Search engines are let in": (pages.noindex, search_engines.robots_closes_google),
    "The sitemap works": (search_engines.sitemap_broken,),
    "Pages have titles and descriptions": (pages.title_missing, pages.description_missing),
    "Products have structured data": (pages.product_data_missing, pages.structured_data_invalid),
    "The home page presents the store": pages.PRESENTATION,
    "Unknown addresses answer 404": (settings.soft_404,),
}


async def audit_store(audit: StoreAudit, for_sitemaps: Policy) -> bool:
    """False if the store is closed."""
    is_open, home = await read_home_page(audit)
    if is_open:
        await read_settings(audit, home)
        await read_robots(audit)
        await read_catalogue(audit)
        await read_policies(audit)
        await judge_home_page(audit, home)
        await read_sitemap(audit, for_sitemaps, SITEMAP_FILES)
        audit.sample = list(audit.products.values())[:PRODUCTS]
        await read_products(audit, PRODUCTS)
        await read_collections(audit, COLLECTIONS, 0)
    return is_open


def checklist(audit: StoreAudit) -> Checklist:
    failed = {finding.check for finding in audit.report.found}
    ran = {key[0] for key in audit.report.checked}
    steps = []
    for name, checks in LAUNCH.items():
        ids = {each.id for each in checks}
        steps.append(Step(name, False if ids & failed else (ids <= ran or None)))
    done = sum(bool(step.done) for step in steps)
    return Checklist(url=audit.store.url, done=done, total=len(steps), steps=steps)
