from argparse import SUPPRESS, ArgumentParser, Namespace

from kodybot.commands import crawl


class Command(crawl.Command):
    """Run a task on one address, and print its items

    It is `crawl TASK -a url=ADDRESS -O -:jsonl`, so the items are stored as usual.
    """

    usage = "ADDRESS --spider TASK [-a NAME=VALUE]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", metavar="TASK", help="the task to run")
        # Scrapy's own switches for what holds here anyway.
        parser.add_argument("--pipelines", "--nocolour", "--nolinks", action="count", help=SUPPRESS)

    def process_options(self, args: list[str], opts: Namespace) -> None:
        if not opts.output and not opts.overwrite_output:
            opts.output = ["-:jsonl"]
        super().process_options(args, opts)

    def execute(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1 or not opts.spider:
            raise self.usage_error("A task has no callbacks or depth to choose." * bool(args[1:]))
        opts.spargs["url"] = args[0]
        super().execute([opts.spider], opts)
