from argparse import ArgumentParser, Namespace
from collections import Counter

from kodybot.cli import BaseCommand
from kodybot.config import LANGUAGES
from kodybot.errors import WrongCall
from kodybot.utils.terminal import count, json_line


class Command(BaseCommand):
    """List the clients, and change or remove one

    `scrapy sites add` makes a client.

    Examples:
      scrapy clients set "Fjord AB" --language sv --alerts-to anna@fjord.se
      scrapy clients set "Fjord AB" --rename "Fjord & Fjäll AB"
      scrapy clients remove "Fjord AB"
    """

    usage = "[--json] | set NAME [options] | remove NAME"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--rename", metavar="NAME")
        add_settings(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import clients, sites
        from kodybot.storage import registry
        from kodybot.storage.clients import Clients

        settings = {k: v for k in clients.SETTINGS if (v := getattr(opts, k)) is not None}
        match args:
            case [] | ["list"] if not (settings or opts.rename):
                with self.state.reading() as connection:
                    known = Clients(connection)
                roles: dict[str, Counter[str]] = {name: Counter() for name in known.named}
                for entry in known.entries:
                    roles.get(entry.client or "", Counter())[entry.role] += 1
                lines = [
                    json_line(client._asdict() | {"registered": roles[name]})
                    if opts.json
                    else f"{clients.describe(client)}; {_counted(roles[name])}"
                    for name, client in known.named.items()
                ]
                if not (lines or opts.json):
                    lines = ["There is no client. `scrapy sites add FILE` reads a spreadsheet."]
            case ["set", name]:
                if not (settings or opts.rename):
                    raise WrongCall("Say what to change, such as --language sv.")
                with self.state.writing("registry") as tx:
                    client = clients.configure(tx, clients.existing(tx.connection, name), settings)
                    client = clients.rename(tx, client, opts.rename) if opts.rename else client
                lines = [f"Changed: {clients.describe(client)}"]
            case ["remove", name]:
                with self.state.writing("registry") as tx:
                    name = clients.existing(tx.connection, name).name
                    own = [each for each in registry.entries(tx.connection) if each.client == name]
                    removed = [sites.remove(tx, each.url, None, each.role) for each in own]
                    sites.conclude(tx)
                lines = [f"Removed: {sites.describe(entry)}" for entry in removed]
            case _:
                raise self.usage_error()
        for line in lines:
            print(line)


def add_settings(parser: ArgumentParser) -> None:
    add, severities = parser.add_argument, ("info", "warning", "error", "critical")
    add("--language", type=str.lower, choices=LANGUAGES, help="the client's")
    add(
        "--alerts-to",
        action="append",
        metavar="WHERE",
        help="the client's e-mail address, or a variable such as KODYBOT_WEBHOOK_ACME; "
        "repeat it for more; an empty value clears the list",
    )
    add("--min-severity", type=str.lower, choices=severities, help="of the client's alerts")


def _counted(roles: Counter[str]) -> str:
    return ", ".join(count(number, role) for role, number in roles.items())
