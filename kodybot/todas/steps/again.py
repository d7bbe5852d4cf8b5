"""Looks again at open findings after a repair, with no more requests than they need."""

from dataclasses import replace

from kodybot.items.findings import Case
from kodybot.parsing.shop_page import ShopPage, role_of
from kodybot.storage.findings import EVERY_PAGE
from kodybot.tasks.checks import CATALOGUE
from kodybot.tasks.clients import Recheck
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks import store
from kodybot.todas.checks.customers import Sight
from kodybot.todas.checks.pages import Answered
from kodybot.todas.checks.prices import THE_CARD, THE_DATA, THE_PAGE
from kodybot.todas.checks.store import HomePage, PolicyAnswer
from kodybot.todas.steps.catalogue import LAST_PAGE, read_catalogue
from kodybot.todas.steps.collections import reread_collections
from kodybot.todas.steps.home_page import read_home_page, read_meta
from kodybot.todas.steps.menu import judge_home_page
from kodybot.todas.steps.pages import POLICIES, read_policies
from kodybot.todas.steps.products import read_products

_LIST_PAGES_IN_AN_AUDIT = 10


async def recheck(audit: StoreAudit, wanted: Recheck) -> None:
    audit.earlier = [case for case in audit.earlier if case.url in wanted.urls]
    cases = [case for case in audit.earlier if [case.check, case.url] in wanted.cases]
    # What a store that was closed has to show is whether it opens, as on any visit.
    audit.task.is_partial = not any(fact_of(case) is HomePage for case in cases)
    if pages := [case for case in cases if _is_on_its_page(case)]:
        await _read_pages(audit, pages)
    if others := [case for case in cases if not _is_on_its_page(case)]:
        await audit.task.look_again(audit, others)
    if audit.task.is_partial:
        _narrow(audit, wanted.urls)


def _narrow(audit: StoreAudit, urls: list[str]) -> None:
    """What was read on the way is not judged, as that may take pages that were not read."""
    report = audit.report
    # So may how severe a fault is.
    severities = {(case.check, case.url, case.about): case.severity for case in audit.earlier}
    report.found = [
        replace(case, severity=severities.get((case.check, case.url, case.about), case.severity))
        for case in report.found
        if case.url in urls
    ]
    report.checked = {
        (check, url, *about)
        for check, where, *about in report.checked
        for url in urls
        if where in (url, EVERY_PAGE)
    }


def fact_of(case: Case) -> type | None:
    return CATALOGUE[case.check].reads if case.check in CATALOGUE else None


def _is_on_its_page(case: Case) -> bool:
    is_stated_there = case.about in (THE_PAGE, THE_DATA, THE_CARD)
    return is_stated_there or fact_of(case) in (ShopPage, Answered, Sight, PolicyAnswer)


async def _read_pages(audit: StoreAudit, cases: list[Case]) -> None:
    """As a customer's, where the task judges them so. That takes the list and the theme's frame."""
    has_policy = {each.id for each in store.POLICIES} & {case.check for case in cases}
    urls = list(dict.fromkeys(case.url for case in cases))
    selling = [url for url in urls if audit.report.wants(Sight) and _sells(audit, url)]
    if selling or has_policy:
        is_open, home = await read_home_page(audit)
        if not is_open:
            return
        await read_policies(audit, POLICIES if has_policy else POLICIES[:1])
    if selling:
        await read_meta(audit)
        most = _LIST_PAGES_IN_AN_AUDIT if audit.policy.max_pages_per_site else LAST_PAGE
        await read_catalogue(audit, most)
        if audit.store.url in selling:
            await judge_home_page(audit, home)
        audit.listed["product"] = products = [url for url in selling if role_of(url) == "product"]
        if products:
            await read_products(audit, len(products))
        await reread_collections(audit, [url for url in selling if role_of(url) == "collection"])
    for url in urls:
        if url not in selling and url not in audit.statuses:
            await audit.page(url, "home" if url == audit.store.url else None)


def _sells(audit: StoreAudit, url: str) -> bool:
    return url == audit.store.url or role_of(url) in ("product", "collection")
