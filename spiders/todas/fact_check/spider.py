from collections.abc import AsyncIterator
from pathlib import Path

from kodybot.errors import WrongCall
from kodybot.parsing.pdf import read_pdf
from kodybot.policy import TODAS
from kodybot.tasks import arguments
from kodybot.tasks.base import Task
from kodybot.web.responses import HTML
from spiders.todas.fact_check.extraction import MOST_CHARACTERS, facts_in, facts_on
from spiders.todas.fact_check.items import CheckedFact, FactSource
from spiders.todas.fact_check.review import Review


class FactCheck(Task):
    """Checks a product text's measures, weight, material and origin against its sources."""

    name = "todas_fact_check"
    policy = TODAS.but(
        word="Kallkoll",
        gap_covers_assets=True,
        reads=(*HTML, "application/pdf"),
        keeps=(CheckedFact, FactSource),
    )

    class Arguments(arguments.Arguments):
        text: Path | None = None

    args: Arguments

    def prepare(self) -> None:
        if not self.args.text:
            raise WrongCall(f"{self.name} needs -a text=FILE and its sources, -a url=ADDRESS.")
        self.review = Review(self.args.text)
        super().prepare()

    async def visit(self, url: str) -> AsyncIterator[FactSource]:
        response = await self.fetch(url)
        if response.status == 200 and response.body.startswith(b"%PDF-"):
            _, pages = await read_pdf(response.body, MOST_CHARACTERS)
            facts = facts_in(line for text in pages for line in text.splitlines())
        else:
            facts = facts_on(self.page_in(response))
        self.review.add(url, facts)
        yield FactSource(url=url, final_url=response.url, facts=len(facts))

    async def run(self) -> None:
        await super().run()
        for result in self.review.results(sources=self.total):
            await self.keep(result)
