from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, positive


class Command(BaseCommand):
    """List the open findings, and mute or unmute them

    A muted finding is still followed, but no run exports it or fails on it. Examples:
    findings shop.se;
    findings mute shop.se robots-closes-ai;
    findings mute shop.se/products/gift noindex --days 30;
    findings checks
    """

    usage = "[SITE] [--all] [--json] | mute|unmute ADDRESS CHECK [--days N] | checks"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--all", action="store_true", help="list resolved findings too")
        parser.add_argument("--days", type=positive, help="mute for this long, not for good")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import findings

        match args[1:] if args[:1] == ["list"] else args:
            case ["checks"]:
                lines = findings.catalogue(opts.json)
            case ["mute" | "unmute" as action, typed, check]:
                with self.state.writing() as tx:
                    lines = [findings.change_mute(tx, action == "mute", typed, check, opts.days)]
            case [] | [_] as site if site not in (["mute"], ["unmute"]):
                database = self.state
                lines = findings.listing(database, site[0] if site else None, opts.all, opts.json)
            case _:
                raise self.usage_error()
        for line in lines:
            print(line)
