import sys
from argparse import Namespace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Delete ledger rows older than 400 days, and results older than 90"""

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.operations.pruning import prune, prune_images
        from kodybot.storage.opening import open_state

        self.refuse_arguments(args)
        config = Config.load()
        database = open_state(config)
        deleted = [
            *prune(database),
            ("images", prune_images(config.home / "images", database.now())),
        ]
        if sys.stdout.isatty():
            said = ", ".join(f"{name}: {number:,}" for name, number in deleted if number)
            print(f"Deleted {said}." if said else "Nothing was old enough to delete.")
