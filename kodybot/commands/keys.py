import json
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, add_json_option


class Command(BaseCommand):
    """Print the public keys that verify TodasBot's signatures"""

    def syntax(self) -> str:
        return "[--rotate]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--rotate", action="store_true", help="make a new key; the old stays listed for 30 days"
        )
        add_json_option(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.storage.keys import Keys

        self.refuse_arguments(args)
        keys = Keys(Config.load())
        if opts.rotate:
            keys.rotate()
        print(json.dumps(keys.public_set(), indent=None if opts.json else 2))
