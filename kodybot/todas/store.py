"""The base of the owner's parts, which work in a connected store on its owner's mandate."""

from functools import cached_property
from typing import Any, ClassVar

from scrapy.http import Response

from kodybot.errors import WrongCall
from kodybot.policy import TODAS, Policy, Robots
from kodybot.storage.registry import TRIAL_NIGHTS, Entry
from kodybot.tasks.base import Task
from kodybot.utils.phrases import phrase
from kodybot.web.urls import authority_of, origin_of

OWNER = TODAS.but(robots=Robots.OWNER, gap=0.25, gap_covers_assets=True)

# So many keep a processor busy. More would only hold more catalogues and pages in memory.
_AT_ONCE = 250


class StoreTask(Task):
    how_to_register = "scrapy sites add ADDRESS --bot todas --status connected"
    whole_store: ClassVar[bool] = True
    """Any address in a store stands for the store, which is visited once."""
    skips_other_hosts: ClassVar[bool] = False
    """For a list that may stray outside the store, as an export of a whole domain does."""

    @cached_property
    def stores(self) -> dict[str, Entry]:
        """By each of their hosts. A store's own address outranks another store's other host."""
        entries = self.registry("store")
        others = {host: store for store in entries for host in store.own_hosts}
        return others | {authority_of(store.url): store for store in entries}

    def store_of(self, url: str) -> Entry:
        if not (store := self.stores.get(authority_of(url))):
            origin = origin_of(url)
            raise WrongCall(
                f"{origin} is not a connected store, and {self.name} works on the owner's mandate. "
                f"If you have it: scrapy sites add {origin} --bot todas --status connected"
            )
        return store

    def objection(self, store: Entry) -> str | None:
        """Why the task must leave a registered store alone, even if the call names it."""
        if store.trial_is_over(self.runtime.now()):
            return phrase(f"its trial of {TRIAL_NIGHTS} nights is over")
        return None

    def pool_size(self) -> int:
        return _AT_ONCE

    def is_due(self, store: Entry) -> bool:
        """Whether a call without addresses covers the store."""
        return store.status != "off" and not self.objection(store)

    def registered(self) -> list[str] | None:
        return [s.url for s in self.stores.values() if self.is_due(s)] if self.stores else None

    def prepare(self) -> None:
        named = self.queued()
        self.named: dict[str, list[str]] = {}
        """The addresses that the call names in each store."""
        known = [url for url in named if authority_of(url) in self.stores]
        self._strays = []
        if self.skips_other_hosts and known:
            self._strays = [url for url in named if authority_of(url) not in self.stores]
        for url in known if self._strays else named:
            self.named.setdefault(self.store_of(url).url, []).append(url)
        if self.whole_store:
            self.take_queued()
            self.enqueue(self.named)
        super().prepare()

    async def run(self) -> None:
        await self.skip_all(self._strays, phrase("it is not on a connected store's hosts"))
        await super().run()

    async def visit_next(self, site: str) -> bool:
        queue = self.queues[site]
        while queue and (objection := self.objection(self.store_of(queue[0]))):
            await self.skip(queue.popleft(), objection)
        return await super().visit_next(site)

    async def fetch(self, url: str, policy: Policy | None = None, **options: Any) -> Response:
        """Without `own_hosts`, the mandate is that of the store which the address belongs to."""
        if store := self.stores.get(authority_of(url)):
            options.setdefault("own_hosts", store.own_hosts)
        return await super().fetch(url, policy, **options)
