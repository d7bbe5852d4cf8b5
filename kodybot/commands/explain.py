import asyncio
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand
from kodybot.errors import Failure
from kodybot.tasks.loader import load_task
from kodybot.utils.terminal import json_line, plain


class Command(BaseCommand):
    """Say whether a task would fetch an address, and which rule decides

    The address itself is not asked. Its robots.txt is, unless a fresh answer is stored.
    """

    requires_crawler_process = True
    usage = "ADDRESS --spider TASK [--json]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", metavar="TASK", help="the task to ask about")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.explain import Explanation, explainer
        from kodybot.tasks.arguments import address

        process = self.crawler_process
        assert process
        if len(args) != 1 or not opts.spider:
            raise self.usage_error()
        task = load_task(process.spider_loader, opts.spider)
        said = Explanation(address(args[0]), task.name)
        process.settings.set("EXTENSIONS", {}, "cmdline")
        run = process.crawl(explainer(task, said), url=said.url)
        process.start()
        assert isinstance(run, asyncio.Task)
        run.result()
        if not said.reason:
            raise Failure("No answer was reached.")
        if opts.json:
            print(json_line(vars(said)))
            return
        print(f"{said.task} would {'' if said.would_fetch else 'not '}fetch {said.url}")
        details = (
            said.reason,
            said.user_agent and f"as {said.user_agent}",
            said.gap and f"at least {said.gap:g} s after the site's previous answer",
            said.index,
        )
        print(*(f"  {plain(detail)}" for detail in details if detail), sep="\n")
