from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.policy.schedule import Schedule
from kodybot.todas.audit import SURVEY, Survey
from kodybot.todas.items import AiClaim, StoreClaim
from kodybot.todas.steps.ai_claims import HearsayTask, ai_claim, store_claims


class AiVisibility(HearsayTask):
    """Compares what a store says on returns and shipping with what AI services say."""

    name = "todas_ai_visibility"
    policy = SURVEY.but(word="AI-synlighet", keeps=(*SURVEY.keeps, StoreClaim, AiClaim))
    schedule = Schedule(hours=(6,), minute=30, weekday=0, needs="store")

    def conclude(self, survey: Survey) -> Iterator[Item]:
        yield from store_claims(survey)
        yield from (ai_claim(survey, judged) for judged in self.judged(survey))
