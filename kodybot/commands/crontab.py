from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand
from kodybot.errors import WrongCall


class Command(BaseCommand):
    """Print cron lines that run every task on its schedule"""

    usage = "[--bot BOT] [--scrapyd URL]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        bots = ("kody", "codai", "todas")
        parser.add_argument("--bot", action="append", choices=bots, help="only this bot's tasks")
        parser.add_argument("--scrapyd", metavar="URL", help="schedule the tasks there, not here")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.crontab import lines
        from kodybot.storage.blocks import FAMILIES, family_of
        from kodybot.tasks.loader import all_tasks

        self.refuse_arguments(args)
        if opts.scrapyd and (
            not opts.scrapyd.startswith(("http://", "https://")) or "@" in opts.scrapyd
        ):
            raise WrongCall(
                "--scrapyd is an address such as http://host:6800. A login goes in ~/.netrc."
            )
        schedules = {
            name: task.schedule
            for name, task in all_tasks().items()
            if task.schedule and family_of(task.policy.bot) in (opts.bot or FAMILIES)
        }
        print(*lines(self.config, schedules, opts.scrapyd), sep="\n")
