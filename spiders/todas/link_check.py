from pathlib import Path

from kodybot.checks import store
from kodybot.errors import WrongCall
from kodybot.inputs import arguments
from kodybot.inputs.text_links import read_links
from kodybot.items.kody import LinkAnswer
from kodybot.owner.survey import SURVEY, Survey, SurveyTask
from kodybot.owner.text_links import store_for, try_links
from kodybot.policy import NO_BODY


class LinkCheck(SurveyTask):
    """Tries the links in a text before it is published in a store."""

    name = "todas_link_check"
    policy = SURVEY.but(word="Lankkontroll", reads=NO_BODY, keeps=(*SURVEY.keeps, LinkAnswer))
    checks = (store.link_dead,)

    class Arguments(arguments.Arguments):
        text: Path | None = None

    def prepare(self) -> None:
        if not self.args.text:
            raise WrongCall(f"{self.name} needs -a text=FILE, in HTML, Markdown or plain text.")
        self.links = read_links(self.args.text)
        if not self.queues:
            self.enqueue([store_for(self, self.links)])
        super().prepare()
        if len(self.named) > 1:
            raise WrongCall("A text is for one store. Name only that one with -a url=ADDRESS.")

    async def look(self, survey: Survey) -> None:
        await try_links(survey, self.links, self.args.text.name)
