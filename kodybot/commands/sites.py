from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Register what the tasks work on when a call names no address

    No request is sent. Examples:
    sites add shop.se --bot todas --status trial;
    sites add kunde.dk/tilbud --bot kody --as advert --pixel;
    sites add stiri.ro --bot codai
    """

    usage = "add|set|remove ADDRESS... [options] | list [--bot BOT] [--json]"
    prints_json = True
    may_be_empty = ("market",)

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

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import sites

        action, *typed = args or ["list"]
        if action not in ("add", "set", "remove", "list") or bool(typed) == (action == "list"):
            raise self.usage_error()
        changes = {
            name: value for name in sites.OPTIONS if (value := getattr(opts, name)) is not None
        }
        with self.state.writing() as tx:
            if action == "list":
                entries = sites.matching(tx, None, opts.bot, opts.role)
            else:
                change = {"add": sites.add, "set": sites.change, "remove": sites.remove}[action]
                entries = [change(tx, each, opts.bot, opts.role, changes) for each in typed]
        done = {"add": "Added: ", "set": "Changed: ", "remove": "Removed: ", "list": ""}[action]
        for entry in entries:
            print(sites.as_json(entry) if opts.json else done + sites.describe(entry))
        if not entries and not opts.json:
            print("Nothing is registered. `scrapy sites -h` shows how.")
