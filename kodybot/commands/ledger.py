from argparse import ArgumentParser, Namespace
from typing import Any

from kodybot.cli import BaseCommand, add_json_option
from kodybot.errors import WrongCall
from kodybot.output.terminal import count, json_line
from kodybot.times import iso


class Command(BaseCommand):
    """List every request that was sent to a site"""

    def syntax(self) -> str:
        return "SITE [--json]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add_json_option(parser)

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.config import Config
        from kodybot.storage.ledger import requests_to
        from kodybot.storage.opening import open_state

        if len(args) != 1:
            raise WrongCall(f"Name one site. Usage: scrapy ledger {self.syntax()}")
        site, total = _site(args[0]), 0
        for row in requests_to(open_state(Config.load()), site):
            print(_as_json(row) if opts.json else _as_text(row))
            total += 1
        if not opts.json:
            print(f"{count(total, 'request')} to {site}.{' Times are UTC.' if total else ''}")


def _site(typed: str) -> str:
    from kodybot.inputs.arguments import address
    from kodybot.web.addresses import site_of

    bare_ipv6 = typed.count(":") > 1 and "/" not in typed and "[" not in typed
    return site_of(address(f"[{typed}]" if bare_ipv6 else typed))


def _as_json(row: dict[str, Any]) -> str:
    times = {name: row[name] and iso(row[name], "milliseconds") for name in ("at", "ended_at")}
    return json_line(row | times)


def _as_text(row: dict[str, Any]) -> str:
    when = iso(row["at"])[:19].replace("T", " ")
    note = row["error"] or ("" if row["ended_at"] else "no answer is recorded")
    if row["role"] == "vendor":
        note = "handed to our vendor, whose browsers do not carry our name"
    who, status = f"{row['token']} ({row['task']})", row["status"] or "---"
    line = f"{when}  {who}  {status} {row['method']} {row['url']}"
    return f"{line}  ({note})" if note else line
