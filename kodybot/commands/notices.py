from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, day


class Command(BaseCommand):
    """Record, list and close removal, personal-data and illegal-content requests

    The form of `scrapy serve` records them here too.

    Examples:
      scrapy notices
      scrapy notices add stiri.ro/articol --kind personal-data --email ana@example.com
      scrapy notices show 3
      scrapy notices close 3 --block
      scrapy notices close 4 --outcome "the sender does not own the site"
    """

    usage = "[list] [--all] | add ADDRESS --kind KIND | show|close|forget NUMBER [options]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--all", action="store_true", help="list: closed requests too")
        add("--kind", type=str.lower, help="add: removal, personal-data or illegal-content")
        add("--bot", default="codai", help="add: kody, codai (default) or todas")
        add("--name", default="", help="add: who sent it")
        add("--email", default="", help="add: where the answer goes")
        add("--message", default="", help="add: what they wrote")
        add("--received", type=day, metavar="YYYY-MM-DD", help="add: when (default: now)")
        add("--block", action="store_true", help="close: remove and block the page")
        add("--site", action="store_true", help="close: with --block, the whole site")
        add("--outcome", default="", help="close: what was decided")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.notices import NoticeActions

        match args:
            case [] | ["list"]:
                lines = NoticeActions(self.config, opts).listing()
            case ["add" | "show" | "close" | "forget" as action, argument]:
                lines = getattr(NoticeActions(self.config, opts), action)(argument)
            case _:
                raise self.usage_error()
        for line in lines:
            print(line)
