from argparse import ArgumentParser, Namespace
from dataclasses import replace

from kodybot.cli import BaseCommand


class Command(BaseCommand):
    """Stop a bot on a page or a site, and delete what it stored from there

    Running crawls stop too, and only the ledger keeps its rows.

    Examples:
      scrapy block https://stiri.ro/articol --bot codai
      scrapy block shop.se --bot todas --site
      scrapy block shop.se --bot todas --site --lift
      scrapy block --list
    """

    usage = "ADDRESS... --bot BOT [--site] [--lift] | --list [--bot BOT] [--json]"
    prints_json = True

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--bot", help="kody, codai or todas: all of that bot's names and tasks")
        add("--site", action="store_true", help="the whole domain, with its subdomains")
        add("--note", default="", help="who asked, or why")
        action = parser.add_mutually_exclusive_group().add_argument
        action("--lift", action="store_true", help="remove the block")
        action("--list", action="store_true", help="show the blocks, or those on the sites named")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import removal
        from kodybot.storage import blocks
        from kodybot.tasks.arguments import address
        from kodybot.utils.times import iso
        from kodybot.web.urls import site_of

        if not args and (opts.lift or opts.site or opts.note):
            raise self.usage_error("Give an address.")
        urls = [address(each) for each in args]
        listing = opts.list or not urls
        family = "" if listing and not opts.bot else removal.family_named(self.config, opts.bot)
        asked = [blocks.Block.of(family, url, opts.site, opts.note) for url in urls]
        if listing:
            with self.state.reading() as connection:
                shown = [
                    each
                    for each in blocks.listed(connection)
                    if family in ("", each.bot) and (not urls or each.site in map(site_of, urls))
                ]
            lines = [f"{iso(each.added_at)[:10]}  {removal.describe(each)}" for each in shown]
            text = "\n".join(lines) or "Nothing is blocked."
        elif opts.lift:
            shown, text = removal.lift(self.state, asked)
        else:
            added, removed = removal.block(self.config, self.state, asked)
            shown = [replace(each, added_at=self.state.now()) for each in added]
            text = removal.report(added, removed)
        for line in map(removal.as_json, shown) if opts.json else [text]:
            print(line)
