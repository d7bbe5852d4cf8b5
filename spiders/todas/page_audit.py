from kodybot.todas.audit import SINGLE_PAGES, Survey, SurveyTask
from kodybot.todas.checks import pages
from kodybot.todas.items import RankingPage
from kodybot.todas.steps.pages import read_single_page


class PageAudit(SurveyTask):
    """Checks the title, description, headings, links for search and alt text of named pages."""

    name = "todas_page_audit"
    policy = SINGLE_PAGES.but(word="Page audit", keeps=(*SINGLE_PAGES.keeps, RankingPage))
    checks = (*pages.HEALTH, *pages.CRAFT)

    async def look(self, survey: Survey) -> None:
        for url in self.named.get(survey.store.url, [survey.store.url]):
            await read_single_page(survey, url)
