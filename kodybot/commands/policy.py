from argparse import ArgumentParser, Namespace
from pathlib import Path

from kodybot.cli import BaseCommand
from kodybot.errors import WrongCall
from kodybot.utils.files import writing_to


class Command(BaseCommand):
    """Generate the bots' public pages from their policies"""

    usage = "[kodybot|codai|todasbot|todasdatastudie] [--html] [-o FOLDER] | --reference"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--html", action="store_true", help="print HTML, not Markdown")
        parser.add_argument("-o", type=Path, metavar="FOLDER", help="write both forms there")
        parser.add_argument("--reference", action="store_true", help="print the task reference")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.reports.bot_pages import PAGES, as_html, bot_page, reference

        if opts.reference:
            print(reference(), end="")
            return
        names = [
            {"kody": "kodybot", "todas": "todasbot"}.get(arg.lower(), arg.lower()) for arg in args
        ]
        if unknown := [name for name in names if name not in PAGES]:
            raise WrongCall(f"There is no bot {unknown[0]!r}. There are: {', '.join(PAGES)}.")
        pages = {name: bot_page(self.config, name) for name in names or PAGES}
        if not opts.o:
            markdown = "\n".join(pages.values())
            print(as_html(markdown) if opts.html else markdown, end="")
            return
        with writing_to(opts.o):
            opts.o.mkdir(parents=True, exist_ok=True)
            for name, markdown in pages.items():
                for suffix, text in ((".md", markdown), (".html", as_html(markdown))):
                    (path := opts.o / f"{name}{suffix}").write_text(text, "utf-8")
                    print(path)
