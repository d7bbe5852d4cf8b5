from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, add_json_option, positive
from kodybot.errors import WrongCall


class Command(BaseCommand):
    """List TodasBot's open findings, and mute or unmute them

    A muted finding is still followed, but no run exports it or fails on it. Examples:
    findings shop.se;
    findings mute shop.se robots-closes-ai;
    findings mute shop.se/products/gift noindex --days 30;
    findings checks
    """

    def syntax(self) -> str:
        return "[SITE] [--all] [--json] | mute|unmute ADDRESS CHECK [--days N] | checks"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--all", action="store_true", help="list resolved findings too")
        parser.add_argument("--days", type=positive, help="mute for this long, not for good")
        add_json_option(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.operations import findings
        from kodybot.storage.opening import open_state

        match args[1:] if args[:1] == ["list"] else args:
            case ["checks"]:
                lines = findings.catalogue(opts.json)
            case ["mute" | "unmute" as action, typed, check]:
                with open_state(Config.load()).writing() as tx:
                    lines = [findings.change_mute(tx, action == "mute", typed, check, opts.days)]
            case [] | [_] as site if site not in (["mute"], ["unmute"]):
                database = open_state(Config.load())
                lines = findings.listing(database, site[0] if site else None, opts.all, opts.json)
            case _:
                raise WrongCall(f"Usage: scrapy findings {self.syntax()}")
        for line in lines:
            print(line)
