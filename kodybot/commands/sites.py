from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kodybot.cli import BaseCommand, add_exports
from kodybot.commands.clients import add_settings
from kodybot.utils.terminal import count, plain

if TYPE_CHECKING:
    from kodybot.storage.transaction import Transaction


class _OnlyTried(Exception):
    """Undoes the transaction."""


class Command(BaseCommand):
    """Register what the tasks work on when a call names no address

    No request is sent.

    Examples:
      scrapy sites add clients.xlsx --dry-run
      scrapy sites add shop.se --bot todas --status trial --client Fjord --pin /products/mugg
      scrapy sites add kunde.dk/tilbud --bot kody --as advert --pixel
      scrapy sites add stiri.ro --bot codai
    """

    usage = "add FILE | add|set|remove ADDRESS... [options] | list [--json | --csv | -o FILE]"
    prints_json = True
    may_be_empty = ("market", "platform")

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add, switch = parser.add_argument, BooleanOptionalAction
        add("--bot", type=str.lower, choices=("kody", "codai", "todas"))
        add(
            "--as",
            dest="role",
            type=str.lower,
            choices=("customer", "advert", "feed"),
            help="what the address is to KodyBot (default: customer)",
        )
        add("--pixel", action=switch, help="an advert: the customer has set up measurement")
        add(
            "--status",
            type=str.lower,
            choices=("connected", "trial", "off"),
            help="a store: a customer, on trial, or with the watch turned off",
        )
        several = "repeat it for more; an empty value clears the list"
        add("--host", dest="hosts", action="append", help=f"a store's other host; {several}")
        add("--feed", dest="feeds", action="append", help=f"a store's product feed; {several}")
        add("--market", type=str.upper, help="a store's country, such as SE")
        add("--setting-up", action=switch, help="a store that has not launched yet")
        add("--platform", help="what the site runs on, such as shopify or woocommerce")
        add("--pin", action="append", metavar="PAGE", help="one more page to read every night")
        add("--unpin", action="append", metavar="PAGE")
        add("--client", metavar="NAME", help="whose it is; with `list`, only this client's")
        add_settings(parser)
        add("--sheet", help="which of a workbook's sheets to read")
        add("--dry-run", action="store_true", help="only say what would change")
        add_exports(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import site_sheet, sites

        action, *typed = args or ["list"]
        if action not in ("add", "set", "remove", "list") or bool(typed) == (action == "list"):
            raise self.usage_error()
        changes = {
            name: value
            for name in sites.OPTIONS
            if (value := getattr(opts, name, None)) is not None
        }
        if action == "list":
            lines = self._list(opts)
        elif action != "add" or not any(map(site_sheet.is_file, typed)):
            lines = self._change(action, typed, changes, opts)
        elif len(typed) == 1:
            lines = self._take(Path(typed[0]), changes, opts)
        else:
            raise self.usage_error("A file goes by itself.")
        for line in lines:
            print(line)

    def _list(self, opts: Namespace) -> list[str]:
        from kodybot.operations import clients, site_sheet, sites, spreadsheet
        from kodybot.storage.clients import Clients

        with self.state.writing("registry") as tx:
            known, entries = Clients(tx.connection), sites.matching(tx, None, opts.bot, opts.role)
            if opts.client:
                client = clients.existing(tx.connection, opts.client)
                entries = [each for each in entries if known.place_of_entry(each).client == client]
        if opts.output or opts.csv:
            return spreadsheet.export(opts.output, site_sheet.rows(known, entries))
        if not (entries or opts.json):
            return ["Nothing is registered. `scrapy sites -h` shows how."]
        return list(map(sites.as_json if opts.json else sites.describe, entries))

    def _change(
        self, action: str, typed: list[str], changes: dict[str, Any], opts: Namespace
    ) -> list[str]:
        from kodybot.operations import sites

        which, done = (opts.bot, opts.role), []
        with self._writing(opts) as tx:
            before = {each.url for each in sites.matching(tx, None, None, "advert")}
            for each in typed:
                if action == "add":
                    done.append((action, sites.add(tx, each, *which, changes)))
                elif action == "set":
                    done += [("change", entry) for entry in sites.change(tx, each, *which, changes)]
                else:
                    done.append((action, sites.remove(tx, each, *which)))
            adverts = [each for each in sites.conclude(tx).entries if each.role == "advert"]
        if "pin" in changes:
            done += [("add", each) for each in adverts if each.url not in before]
        return [
            sites.as_json(entry) if opts.json else _said(verb, sites.describe(entry), opts)
            for verb, entry in done
        ]

    def _take(self, path: Path, changes: dict[str, Any], opts: Namespace) -> list[str]:
        from kodybot.operations import sheet_layout, site_sheet, sites
        from kodybot.storage.clients import Clients
        from kodybot.storage.registry import Entry

        layout = sheet_layout.read(path, opts.sheet)
        with self._writing(opts) as tx:
            defaults = changes | {"bot": opts.bot, "role": opts.role}
            taken = site_sheet.Import(tx, Clients(tx.connection), defaults)
            taken.take(layout, path)
            done = list(site_sheet.differences(taken.before, sites.conclude(tx)))
        if opts.json:
            return [sites.as_json(each) for _, each, _ in done if isinstance(each, Entry)]
        lines = [_said(verb, what, opts) for verb, _, what in done]
        if layout.unused:
            lines.append(plain(f"Columns that are not used: {', '.join(layout.unused)}."))
        if asides := [str(row.number) for row in layout.body if layout.is_aside(row)]:
            lines.append(f"Rows that are left out, as they have no address: {', '.join(asides)}.")
        if taken.absent:
            lines.append(f"Registered, and not in the file: {len(taken.absent):,}. They stay.")
        made = "would be made" if opts.dry_run else "made"
        return [*lines, f"{count(len(done), 'change')} {made}." if done else "Nothing to change."]

    @contextmanager
    def _writing(self, opts: Namespace) -> Iterator["Transaction"]:
        with suppress(_OnlyTried), self.state.writing("registry") as tx:
            yield tx
            if opts.dry_run:
                raise _OnlyTried


def _said(verb: str, what: str, opts: Namespace) -> str:
    return f"Would {verb}: {what}" if opts.dry_run else f"{verb.capitalize().rstrip('e')}ed: {what}"
