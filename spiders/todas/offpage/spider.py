from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from kodybot.browser.rendering import render, rendered_if_shell
from kodybot.errors import Excluded, Unread, WrongCall
from kodybot.items.base import Item, Line, Reason, Url, Word, kind
from kodybot.parsing.shell import is_empty_shell
from kodybot.policy import TODAS
from kodybot.policy.schedule import Schedule
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.todas import watched
from kodybot.web.urls import site_of
from spiders.todas.offpage.mentions import (
    Client,
    Mention,
    is_retailer_page,
    may_load_its_list,
    retailer_page,
)


@dataclass(kw_only=True)
class OffpageResult(Item):
    kind: str = kind("offpage")
    final_url: Url
    client: Url
    links: bool | None
    """Unknown if no link was seen and the retailer page could not be read."""
    change: Word | None
    """new or lost, since last time"""
    link_url: Url | None
    link_text: Line | None
    rel: Line | None
    found_on: Url | None
    names: bool | None
    mention: Line | None
    retailer_page: Url | None
    listed_as_retailer: bool | None
    reason: Reason | None

    def label(self) -> str:
        if self.change:
            return f"{self.change} link"
        if self.links is None:
            return "unknown"
        return "links" if self.links else "names only" if self.names else "no link"

    def summary(self) -> str:
        rel = f" (rel={self.rel})" if self.rel else ""
        listed = {True: "on", False: "missing from"}
        parts = (
            f"“{self.link_text}” → {self.link_url}{rel}" if self.links else self.client,
            self.mention and not self.links and f"“{self.mention}”",
            self.listed_as_retailer is not None
            and f"{listed[self.listed_as_retailer]} {self.retailer_page}",
            self.reason,
        )
        return " · ".join(part for part in parts if part)


@dataclass
class SitePages:
    """One site's pages, as far as they could be read."""

    final_url: str = ""
    retailer_page: str | None = None
    mentions: dict[str, list[Mention]] = field(default_factory=dict)
    """By the client's site, page by page."""
    unread: Unread | None = None
    """Why the retailer page was not read."""

    def result(
        self, url: str, client: Client, linked: bool | None, was_on: str | None
    ) -> OffpageResult:
        """`linked` is whether the site linked to the client last time, and `was_on` from where."""
        mentions = self.mentions[site_of(client.url)]
        linking = [(each.link, each.page) for each in mentions if each.link]
        link, page = max(linking, key=lambda pair: pair[0].followed, default=(None, None))
        mention = next((each.mention for each in mentions if each.mention), None)
        otherwise = None if self.unread and not isinstance(self.unread, Excluded) else False
        on_list = mentions[-1] if self.retailer_page and not self.unread else None
        is_gone = any(each.page == was_on for each in mentions)
        links = bool(link) or (False if is_gone else otherwise)
        changed = None not in (links, linked) and links != linked
        return OffpageResult(
            url=url,
            final_url=self.final_url,
            client=client.url,
            links=links,
            change=("new" if links else "lost") if changed else None,
            link_url=link.url if link else None,
            link_text=link.words if link else None,
            rel=link.rel if link else None,
            found_on=page,
            names=bool(mention) or otherwise,
            mention=mention,
            retailer_page=self.retailer_page,
            listed_as_retailer=bool(on_list.link or on_list.mention) if on_list else None,
            reason=f"the retailer page is unread: {self.unread.reason}" if self.unread else None,
        )


class Offpage(Task):
    """Sees which sites link to a client or name it, on their home and retailer pages."""

    name = "todas_offpage"
    policy = TODAS.but(word="Offpage", renders=True, keeps=(OffpageResult,))
    schedule = Schedule(hours=(5,), minute=20, day=3)

    class Arguments(arguments.Arguments):
        client: str = ""
        name: str = ""

    args: Arguments

    async def visit(self, url: str) -> AsyncIterator[OffpageResult]:
        pages = await self.read_pages(url)
        for site, client in self.clients[url].items():
            key = watched.Key(self.name, url, site)
            notes = await self.runtime.state.run(watched.load, key)
            result = pages.result(url, client, notes.get("links"), notes.get("found_on"))
            notes |= dict(client=client.url, names=client.names)
            # A page that was not read loses no link.
            if result.links is not None:
                notes |= dict(links=result.links, found_on=result.found_on)
            await self.keep_with(watched.save, (key, notes), [result])
        return
        yield

    def prepare(self) -> None:
        named, args = self.queued(), self.args
        if named and not args.client:
            raise WrongCall(f"{self.name} needs the client to look for: -a client=ADDRESS.")
        with self.runtime.state.database.reading() as connection:
            known = watched.of_task(connection, self.name)
        clients = {key.subject: Client(n["client"], n["names"]) for key, n in known.items()}
        pairs = [(key.url, key.subject) for key in known]
        if args.client:
            self.is_scheduled_job = False
            site = site_of(url := arguments.address(args.client))
            names = [name.strip() for name in args.name.split(",") if name.strip()]
            clients[site] = Client(url, names or (clients[site].names if site in clients else ()))
            pairs = [(each, site) for each in named] or [pair for pair in pairs if pair[1] == site]
            if not pairs:
                raise WrongCall(f"No sites are known for {site}. Name some: -a url= or -a urls=.")
        self.clients: dict[str, dict[str, Client]] = {}
        for url, site in pairs:
            self.clients.setdefault(url, {})[site] = clients[site]
        super().prepare()

    def registered(self) -> list[str]:
        return list(self.clients)

    async def read_pages(self, url: str) -> SitePages:
        pages = SitePages(mentions={site: [] for site in self.clients[url]})
        await self._read(url, url, pages)
        if pages.retailer_page and pages.retailer_page != pages.final_url:
            try:
                await self._read(pages.retailer_page, url, pages)
            except Unread as unread:
                pages.unread = unread.with_traceback(None)
                await self.skip(pages.retailer_page, unread.reason, unread.status)
        return pages

    async def _read(self, url: str, asked: str, pages: SitePages) -> None:
        clients, response = self.clients[asked], await self.fetch(url)
        page = self.page_in(response)
        lists_retailers = url == pages.retailer_page or is_retailer_page(response.url)
        if is_empty_shell(page):
            page = await rendered_if_shell(self, response)
        elif (
            lists_retailers
            and may_load_its_list(page)
            and not all(client.on(page).link for client in clients.values())
        ):
            page = (await render(self, response)).page
        for site, client in clients.items():
            pages.mentions[site].append(client.on(page))
        if not pages.final_url:
            pages.final_url = page.url
            pages.retailer_page = page.url if lists_retailers else retailer_page(page)
