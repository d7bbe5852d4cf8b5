from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.policy.schedule import Schedule
from kodybot.todas.audit import StoreAudit
from kodybot.todas.steps.ai_claims import AI_VISIBILITY, AiClaimsTask, ai_claim, store_claims


class AiVisibility(AiClaimsTask):
    """Compares what a store says on returns and shipping with what AI services say."""

    name = "todas_ai_visibility"
    policy = AI_VISIBILITY
    schedule = Schedule(hours=(6,), minute=30, weekday=0, needs="store")

    def conclude(self, audit: StoreAudit) -> Iterator[Item]:
        yield from store_claims(audit)
        yield from (ai_claim(audit, judged) for judged in self.judged(audit))
