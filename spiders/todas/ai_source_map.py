from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.todas.audit import AUDIT, StoreAudit
from kodybot.todas.items import CitedSource, StoreClaim
from kodybot.todas.steps.ai_claims import AiClaimsTask, ai_claim, cited_sources, store_claims


class AiSourceMap(AiClaimsTask):
    """Maps which sources AI services cite for each claim about a store, and which are wrong."""

    name = "todas_ai_source_map"
    policy = AUDIT.but(word="AI-kallkarta", keeps=(*AUDIT.keeps, StoreClaim, CitedSource))

    def conclude(self, audit: StoreAudit) -> Iterator[Item]:
        yield from store_claims(audit)
        yield from cited_sources(audit, [ai_claim(audit, each) for each in self.judged(audit)])
