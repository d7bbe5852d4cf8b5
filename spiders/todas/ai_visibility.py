from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.items.stores import AiClaim, StoreClaim
from kodybot.owner.hearsay import HearsayTask, ai_claim, store_claims
from kodybot.owner.survey import SURVEY, Survey
from kodybot.schedule import Schedule


class AiVisibility(HearsayTask):
    """Compares what a store says on returns and shipping with what AI services say."""

    name = "todas_ai_visibility"
    policy = SURVEY.but(word="AI-synlighet", keeps=(*SURVEY.keeps, StoreClaim, AiClaim))
    schedule = Schedule(hours=(6,), minute=30, weekday=0, needs="store")

    def conclude(self, survey: Survey) -> Iterator[Item]:
        yield from store_claims(survey)
        yield from (ai_claim(survey, judged) for judged in self.judged(survey))
