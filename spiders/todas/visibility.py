from kodybot.checks import pages, statements
from kodybot.items.stores import Visibility
from kodybot.owner.survey import SURVEY, Survey, SurveyTask
from kodybot.owner.visibility import read_visibility
from kodybot.schedule import Schedule


class HomePageVisibility(SurveyTask):
    """Shows how a store's home page presents it to search and AI, and what has changed."""

    name = "todas_visibility"
    policy = SURVEY.but(word="Synlighet", keeps=(*SURVEY.keeps, Visibility))
    schedule = Schedule(hours=(6,), minute=10, day=1, needs="store")
    checks = (
        *(pages.page_broken, pages.noindex, pages.canonical_wrong, pages.structured_data_invalid),
        *(pages.title_missing, pages.title_long, pages.description_missing, pages.description_long),
        *(*pages.PRESENTATION, statements.presentation_changed),
    )

    async def look(self, survey: Survey) -> None:
        if page := await survey.page(survey.store.url, "home"):
            survey.items.append(read_visibility(survey, page))
