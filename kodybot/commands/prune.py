import sys
from argparse import Namespace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Delete ledger rows older than 400 days, and results older than 90"""

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.codai import segments
        from kodybot.operations import images
        from kodybot.operations.pruning import prune, prune_images
        from kodybot.storage.opening import open_index

        self.refuse_arguments(args)
        deleted = [*prune(self.state)]
        old = prune_images(images.folder_of(self.config), self.state.now())
        deleted.append(("images", old + images.catch_up(self.config, self.state)))
        segments.sweep(open_index(self.config))
        if sys.stdout.isatty():
            said = ", ".join(f"{name}: {number:,}" for name, number in deleted if number)
            print(f"Deleted {said}." if said else "Nothing was old enough to delete.")
