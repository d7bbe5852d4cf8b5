from kodybot.checks import pages
from kodybot.items.todas import RankingPage
from kodybot.owner.pages import read_single_page
from kodybot.owner.survey import SINGLE_PAGES, Survey, SurveyTask


class PageAudit(SurveyTask):
    """Checks the title, description, headings, links for search and alt text of named pages."""

    name = "todas_page_audit"
    policy = SINGLE_PAGES.but(word="Page audit", keeps=(*SINGLE_PAGES.keeps, RankingPage))
    checks = (*pages.HEALTH, *pages.CRAFT)

    async def look(self, survey: Survey) -> None:
        for url in self.named.get(survey.store.url, [survey.store.url]):
            await read_single_page(survey, url)
