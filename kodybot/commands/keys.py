import json
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Print the public keys that verify TodasBot's signatures"""

    usage = "[--rotate]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--rotate", action="store_true", help="make a new key; the old stays listed for 30 days"
        )

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.storage.keys import Keys

        self.refuse_arguments(args)
        keys = Keys(self.config)
        if opts.rotate:
            keys.rotate()
        print(json.dumps(keys.public_set(), indent=None if opts.json else 2))
