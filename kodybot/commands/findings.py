from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, add_exports, day, positive
from kodybot.utils.terminal import count, json_line

_STATES = ("open", "new", "unhandled", "acknowledged", "muted", "resolved")
_VERBS = ("mute", "unmute", "ack", "unack", "recheck")


class Command(BaseCommand):
    """List or export the findings, and acknowledge, check again or mute one

    A muted finding is still followed, but no run exports it or fails on it.

    Examples:
      scrapy findings shop.se
      scrapy findings --client Fjord --severity error --state unhandled -o todo.xlsx
      scrapy findings ack 12 --note "The theme is updated on Friday."
      scrapy findings recheck 12
      scrapy findings mute shop.se/products/gift noindex --days 30
      scrapy findings checks
    """

    usage = (
        "[SITE|CLIENT|NUMBER] [filters] [--json | --csv | -o FILE] | "
        "ack|unack NUMBER... [--note TEXT] | recheck NUMBER|ADDRESS... | "
        "mute|unmute ADDRESS CHECK [--days N] | checks"
    )
    prints_json = True
    may_be_empty = ("note",)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add, severities = parser.add_argument, ("info", "warning", "error", "critical")
        add("--client", metavar="NAME")
        add("--severity", type=str.lower, choices=severities, default="info", help="or worse")
        add("--check", action="append", default=[], help="repeat it for more")
        add("--state", type=str.lower, choices=_STATES, action="append", help="default: open")
        add("--all", action="store_true", help="list resolved findings too")
        add("--since", type=day, metavar="DAY", help="found or resolved on that day or later")
        add("--until", type=day, metavar="DAY", help="or on that day or earlier")
        add_exports(parser)
        add("--note", help="with `ack`: what the client's report says of it")
        add("--days", type=positive, help="mute for this long, not for good")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import findings

        match args[1:] if args[:1] == ["list"] else args:
            case ["checks"]:
                lines = findings.catalogue(opts.json)
            case ["mute" | "unmute" as action, typed, check]:
                with self.state.writing() as tx:
                    lines = [findings.change_mute(tx, action == "mute", typed, check, opts.days)]
            case ["ack" | "unack" as action, *numbers] if numbers:
                listed = findings.numbered(self.state, numbers)
                with self.state.writing() as tx:
                    for each in listed:
                        findings.acknowledge(tx, each.cause, opts.note, action == "ack")
                done = "Acknowledged" if action == "ack" else "No longer acknowledged"
                lines = [f"{done}: {findings.headline(each)}" for each in listed]
            case ["recheck", *named] if named:
                from kodybot.api import crawl
                from kodybot.operations.recheck import recheck

                lines = list(recheck(self.state, named, crawl))
            case [] | [_] as site if not set(site) & {*_VERBS}:
                lines = self._list(site[0] if site else None, opts)
            case _:
                raise self.usage_error()
        for line in lines:
            print(line)

    def _list(self, site: str | None, opts: Namespace) -> list[str]:
        from kodybot.operations import findings, spreadsheet

        names = ("client", "state", "all", "severity", "check", "since", "until")
        wanted = findings.Filter.asked(site, **{name: getattr(opts, name) for name in names})
        if site and site.isdecimal():
            listed = findings.numbered(self.state, [site])
        else:
            listed = findings.matching(self.state, wanted)
        records = findings.listing(self.state, listed)
        if opts.output or opts.csv:
            return spreadsheet.export(opts.output, findings.as_table(records))
        if opts.json:
            return list(map(json_line, records))
        return [*map(findings.as_text, records), f"{count(len(records), 'finding')}."]
