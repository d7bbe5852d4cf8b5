from argparse import Namespace

from kodybot.cli import BaseCommand
from kodybot.errors import FINDINGS
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso, minute

_SHOWN = 50


class Command(BaseCommand):
    """Check the ledger and stored data against the policies; exit 3 on a breach"""

    prints_json = True

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.audit.parts import audit

        self.refuse_arguments(args)
        (requests, breaches), found = audit(self.config), 0
        for found, breach in enumerate(breaches, 1):
            if opts.json:
                print(json_line(breach._asdict() | {"at": breach.at and iso(breach.at)}))
            elif found <= _SHOWN:
                where = filter(None, (breach.at and minute(breach.at), breach.task, breach.url))
                print(plain(f"{breach.rule}: {'  '.join(map(str, where))}: {breach.detail}"))
        self.exitcode = FINDINGS if found else 0
        if not opts.json:
            verdict = f"{found:,} breach{'es' * (found > 1)}" if found else "no breach"
            more = " --json lists them all." * (found > _SHOWN)
            print(f"Checked {count(requests, 'request')} and what is stored: {verdict}.{more}")
