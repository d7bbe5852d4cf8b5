from kodybot.policy.schedule import Schedule
from kodybot.storage.registry import Entry
from kodybot.todas.audit import AUDIT, StoreAudit, WatchTask
from kodybot.todas.checks import channels, store
from kodybot.todas.steps.catalogue import find_stock
from kodybot.todas.steps.home_page import open_store
from kodybot.todas.steps.purchase import TEST_PURCHASE, buy
from kodybot.utils.phrases import phrase


class CheckoutTest(WatchTask):
    """Adds one item to the cart and opens checkout, and names the step that failed."""

    name = "todas_checkout_test"
    policy = AUDIT.but(word="Nattvakt kassaprov")
    borrows = (TEST_PURCHASE,)
    schedule = Schedule(hours=(9, 12, 15, 18), minute=20, needs="store")
    checks = (*store.OPEN, *store.STOCK, *channels.PURCHASE)

    def objection(self, store: Entry) -> str | None:
        on_trial = store.status == "trial"
        return (
            phrase("a store on trial gets no test purchase")
            if on_trial
            else super().objection(store)
        )

    async def look(self, audit: StoreAudit) -> None:
        if await open_store(audit):
            await find_stock(audit)
            await buy(audit)
