"""A store's page once its scripts have run."""

from scrapy.http import Response

from kodybot.browser.calls import Call
from kodybot.browser.relay import Observer
from kodybot.browser.rendering import render
from kodybot.errors import Unread
from kodybot.parsing.document import Document
from kodybot.todas.audit import StoreAudit
from kodybot.web import responses


async def in_browser(audit: StoreAudit, url: str) -> tuple[Document, list[str]]:
    """The page, and the addresses that it needed and we did not get for it. Raises `Unread`."""
    if not audit.policy.renders:
        raise Unread("this task has no browser")
    audit.require_not_refused(url)
    scripts, address = _Scripts(), audit.market.pinned(url)
    done = await render(audit.task, address, None, scripts, own_hosts=audit.store.own_hosts)
    return done.page, scripts.not_loaded


class _Scripts(Observer):
    """Notes what we kept from the page. A script that is gone is gone for customers too."""

    def __init__(self) -> None:
        self.not_loaded: list[str] = []

    def saw(self, call: Call, outcome: Response | Unread) -> None:
        if call.url and (isinstance(outcome, Unread) or responses.refusal(outcome)):
            self.not_loaded.append(call.url)
