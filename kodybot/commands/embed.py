import os
import sys
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, positive
from kodybot.errors import WrongCall
from kodybot.utils.terminal import count


class Command(BaseCommand):
    """Give vectors to the indexed pages that have none, for search by meaning

    It can be stopped at any time, and goes on from there when it is run again.
    """

    usage = "[--threads N] [--quiet]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--threads",
            type=positive,
            default=max(1, (os.cpu_count() or 1) // 2),
            metavar="N",
            help="use N cores (default: half of them)",
        )
        parser.add_argument("--quiet", action="store_true", help="print errors only")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from filelock import FileLock, Timeout

        from kodybot.codai import meaning

        self.refuse_arguments(args)
        if not meaning.is_installed():
            raise WrongCall(meaning.HOW_TO_INSTALL)
        try:
            with FileLock(self.config.folder("models") / "embed.lock", blocking=False):
                said = self._embed(opts.threads, opts.quiet)
        except Timeout:
            said = "Another `scrapy embed` is at work here, and will do all that is left."
        except KeyboardInterrupt:
            said, self.exitcode = "Stopped. `scrapy embed` goes on from here.", 130
        if not opts.quiet:
            print(said)

    def _embed(self, threads: int, quiet: bool) -> str:
        from tqdm import tqdm

        from kodybot.codai import index
        from kodybot.codai.meaning import embedding
        from kodybot.codai.meaning.model import load
        from kodybot.storage.opening import open_index

        database = open_index(self.config)
        index.catch_up(database)
        if not index.has_pages(database):
            return "The index is empty. `scrapy crawl codai_crawler -a url=SITE` fills it."
        model = load(self.config, threads)
        if not (waiting := embedding.waiting(database, model)):
            return "Every page has its vectors."
        # A log gets a line now and then, not one a moment.
        every = 0.2 if sys.stderr.isatty() else 30
        work = embedding.embed(database, model)
        shown = tqdm(work, "Embedding", waiting, unit="page", mininterval=every, disable=quiet)
        return f"Embedded {count(sum(1 for _ in shown), 'page')}."
