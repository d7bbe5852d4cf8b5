from argparse import Namespace
from itertools import chain

from kodybot.cli import BaseCommand
from kodybot.errors import FINDINGS
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso, minute

_SHOWN = 50


class Command(BaseCommand):
    """Check the ledger and stored data against the policies; exit 3 on a breach"""

    prints_json = True

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.audit.requests import audit_ledger
        from kodybot.operations.audit.stored import audit_index, audit_results
        from kodybot.operations.pruning import LEDGER_KEPT
        from kodybot.storage.blocks import Blocklist
        from kodybot.storage.ledger import size
        from kodybot.storage.opening import open_index
        from kodybot.tasks.loader import all_tasks

        self.refuse_arguments(args)
        tasks, found = all_tasks(), 0
        blocks = Blocklist(self.state)
        complete_since = self.state.now() - LEDGER_KEPT.total_seconds()
        with self.state.reading() as connection, open_index(self.config).reading() as index:
            requests = size(connection)
            for breach in chain(
                audit_ledger(connection, tasks, blocks, complete_since),
                audit_results(connection, tasks, blocks),
                audit_index(index, blocks),
            ):
                found += 1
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
