from collections.abc import Iterator

from kodybot.items.base import Item
from kodybot.todas.audit import SURVEY, Survey
from kodybot.todas.items import CitedSource, StoreClaim
from kodybot.todas.steps.ai_claims import HearsayTask, ai_claim, cited_sources, store_claims


class AiSourceMap(HearsayTask):
    """Maps which sources AI services cite for each claim about a store, and which are wrong."""

    name = "todas_ai_source_map"
    policy = SURVEY.but(word="AI-kallkarta", keeps=(*SURVEY.keeps, StoreClaim, CitedSource))

    def conclude(self, survey: Survey) -> Iterator[Item]:
        yield from store_claims(survey)
        yield from cited_sources(survey, [ai_claim(survey, each) for each in self.judged(survey)])
