from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.policy.schedule import Schedule
from kodybot.storage.registry import Entry
from kodybot.tasks.sitemaps import for_sitemaps
from kodybot.todas.audit import SINGLE_PAGES, StoreAudit, StoreAuditTask
from kodybot.todas.items import Checklist
from kodybot.todas.steps.overview import LAUNCH, audit_store, checklist


class Onboarding(StoreAuditTask):
    """Goes through the launch checklist of a store that is being set up."""

    name = "todas_onboarding"
    policy = SINGLE_PAGES.but(word="Onboarding", keeps=(*SINGLE_PAGES.keeps, Checklist))
    borrows = (for_sitemaps(policy),)
    schedule = Schedule(hours=(7,), minute=10, needs="store")
    checks = tuple(check for step in LAUNCH.values() for check in step)

    def is_due(self, store: Entry) -> bool:
        return store.setting_up and super().is_due(store)

    async def look(self, audit: StoreAudit) -> None:
        await audit_store(audit, self.borrows[0])

    def conclude(self, audit: StoreAudit) -> Iterator[Item]:
        yield checklist(audit)
