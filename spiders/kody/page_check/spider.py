import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Literal

from kodybot.errors import Unread, WrongCall
from kodybot.items.links import LinkAnswer
from kodybot.kody import stored_links
from kodybot.kody.link_check import (
    LINK_CHECK,
    last_answer,
    probe,
)
from kodybot.kody.page_links import anchors, linked_addresses, own_files
from kodybot.kody.site_crawl import HOW_TO_REGISTER
from kodybot.parsing.document import Document
from kodybot.parsing.shell import is_empty_shell
from kodybot.parsing.shop_page import ShopPage
from kodybot.policy import KODY, Redirects
from kodybot.tasks import arguments
from kodybot.tasks.clients import ClientTask
from kodybot.utils.terminal import count
from kodybot.web.private_paths import is_action
from kodybot.web.urls import site_of
from spiders.kody.page_check.items import PageCheck
from spiders.kody.page_check.proposals import BY_TASK, links_in_text

MOST_PAGES = 10
PAGE_CHECK = KODY.but(word="sidetjek", redirects=Redirects.SAME_SITE, max_pages_per_site=MOST_PAGES)
DEAD_LINK = LINK_CHECK.but(word="sidetjek", once_per=None)
TASKS = ("dead-links", *BY_TASK)

_MOST_LINKS = 100


class PageArguments(arguments.Arguments):
    task: Literal["dead-links", "description", "title", "headings", "alt-text"] | None = None

    def addresses(self) -> arguments.Addresses:
        addresses = super().addresses()
        if addresses.good and not self.task:
            raise WrongCall(f"Say which task the pages are read for: -a task={'|'.join(TASKS)}")
        if (number := len(addresses.good)) > MOST_PAGES:
            raise WrongCall(f"A task is about {MOST_PAGES} pages at most, and this names {number}.")
        if len(sites := sorted({site_of(url) for url in addresses.good})) > 1:
            raise WrongCall(f"A task is about one customer's site, not {' and '.join(sites)}.")
        return addresses


class PageCheckTask(ClientTask):
    """Reads a customer's pages afresh, and says whether a proposed task still applies."""

    name = "kody_page_check"
    policy = PAGE_CHECK.but(keeps=(PageCheck,))
    borrows = (DEAD_LINK, LINK_CHECK)
    registered_as = "customer"
    how_to_register = HOW_TO_REGISTER
    Arguments = PageArguments
    args: PageArguments

    def prepare(self) -> None:
        super().prepare()
        self._asked: dict[str, LinkAnswer] = {}
        self._first_with: dict[tuple[str, str, str], str] = {}

    async def visit(self, url: str) -> AsyncIterator[PageCheck]:
        page = self.page_in(await self.fetch(url))
        if not is_empty_shell(page):
            links = {*linked_addresses(page), *own_files(page), *anchors(page)}
            await self.runtime.state.run(stored_links.drop_others, (page.url, links))
        for task in [self.args.task] if self.args.task else TASKS:
            yield await self.check(task, url, page)

    async def check(self, name: str, url: str, page: Document) -> PageCheck:
        if name in ("title", "description"):
            found = self._with_repeats(name, BY_TASK[name](ShopPage(url, page)), page.url)
        elif is_empty_shell(page):
            found = PageCheck(url=url, applies=None, reason="it shows nothing without JavaScript")
        elif name in BY_TASK:
            found = BY_TASK[name](ShopPage(url, page))
        else:
            found = await self._dead_links(url, page)
        return replace(found, task=name, final_url=page.url)

    def _with_repeats(self, name: str, found: PageCheck, url: str) -> PageCheck:
        first = self._first_with.setdefault((site_of(url), name, found.text or ""), url)
        if first == url or found.applies:
            return found
        return replace(found, applies=True, reason=f"the {name} is the same as on {first}")

    async def _dead_links(self, url: str, page: Document) -> PageCheck:
        linked = [link for link in linked_addresses(page) if not is_action(link)]
        last = await asyncio.gather(*(last_answer(self, link) for link in linked))
        suspects = [answer.url for answer in last if answer and answer.verdict == "dead"]
        unchecked = [link for link, answer in zip(linked, last, strict=True) if not answer]
        if not suspects:
            first, unchecked = unchecked[:_MOST_LINKS], unchecked[_MOST_LINKS:]
            answers = await asyncio.gather(*(self._first_ask(link, url) for link in first))
            suspects = [answer.url for answer in answers if answer.verdict == "dead"]
            unchecked += [answer.url for answer in answers if answer.verdict == "unknown"]
        links = links_in_text(page, dict.fromkeys(suspects[:_MOST_LINKS]))
        for link in links:
            answer = await self._ask_again(link.url)
            link.verdict, link.status, link.reason = answer.verdict, answer.status, answer.reason
        verdicts = [link.verdict for link in links]
        applies: bool | None
        if dead := verdicts.count("dead"):
            applies, reason = True, f"{count(dead, 'link')} still dead"
        elif unknown := verdicts.count("unknown"):
            applies, reason = None, f"{count(unknown, 'link')} that had been dead gave no answer"
        else:
            applies, reason = False, "no link on the page is known to be dead"
        if unchecked:
            reason += f"; {count(len(unchecked), 'other link')} not checked"
        return PageCheck(url=url, applies=applies, reason=reason, links=links)

    async def _first_ask(self, link: str, page: str) -> LinkAnswer:
        """Other sites are promised `sidetjek` only for a link that is known to be dead."""
        if site_of(link) == site_of(page):
            return await self._ask_again(link)
        try:
            return await probe(self, link)
        except Unread as unread:
            return _unasked(link, unread)

    async def _ask_again(self, link: str) -> LinkAnswer:
        """Once in a run, however many of the pages it stands on."""
        if link not in self._asked:
            try:
                self._asked[link] = await probe(self, link, DEAD_LINK)
            except Unread as unread:
                self._asked[link] = _unasked(link, unread)
        return self._asked[link]


def _unasked(link: str, unread: Unread) -> LinkAnswer:
    return LinkAnswer(url=link, verdict="unknown", reason=unread.reason, checked_at="")
