from argparse import Namespace

from scrapy.commands import version

from kodybot import __version__


class Command(version.Command):
    def short_desc(self) -> str:
        return "Print kodybot's version and Scrapy's"

    def run(self, args: list[str], opts: Namespace) -> None:
        print(f"kodybot {__version__}")
        super().run(args, opts)
