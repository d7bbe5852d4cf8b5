import sys
from argparse import Namespace

from scrapy.spiderloader import get_spider_loader

from kodybot.cli import BaseCommand
from kodybot.tasks.loader import purpose


class Command(BaseCommand):
    """List the tasks, and in a terminal what each does"""

    def execute(self, args: list[str], opts: Namespace) -> None:
        assert self.settings
        loader = get_spider_loader(self.settings)
        names = sorted(loader.list())
        for name in names:
            # scrapyd reads this output, and takes each whole line for a name.
            if sys.stdout.isatty():
                print(f"{name:<{max(map(len, names))}}  {purpose(loader.load(name))}")
            else:
                print(name)
