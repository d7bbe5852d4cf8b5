from argparse import Namespace

from scrapy.commands import fetch

from kodybot.cli import BaseCommand
from kodybot.errors import WrongCall


class Command(BaseCommand, fetch.Command):
    """Refused here: every request needs a task's policy"""

    def execute(self, args: list[str], opts: Namespace) -> None:
        raise WrongCall(
            "A request without a policy is refused. Run a task instead, such as:\n"
            "  scrapy crawl kody_page -a url=ADDRESS -O -:jsonl"
        )
