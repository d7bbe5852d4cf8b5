import sys
from argparse import Namespace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Delete ledger rows older than 400 days, and results older than 90"""

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.pruning import prune, prune_images

        self.refuse_arguments(args)
        deleted = [
            *prune(self.state),
            ("images", prune_images(self.config.home / "images", self.state.now())),
        ]
        if sys.stdout.isatty():
            said = ", ".join(f"{name}: {number:,}" for name, number in deleted if number)
            print(f"Deleted {said}." if said else "Nothing was old enough to delete.")
