from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand, positive
from kodybot.errors import Failure, WrongCall
from kodybot.utils.terminal import count


class Command(BaseCommand):
    """Show the morning's digest: what stops sales, got worse, was not read and was resolved

    With a client's name, it holds only that client's, in its language. The crontab runs
    `digest --send`, which prints it if the operator has no destination.
    """

    usage = "[CLIENT] [--days N] [--send [--clients]]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--days", type=positive, help="default: 1, or with --send since the last one")
        add("--send", action="store_true", help="send it to where the alerts go")
        add("--clients", action="store_true", help="with --send: also to each client with news")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations import clients
        from kodybot.operations.alerts import digest
        from kodybot.operations.alerts.recipients import Reader, recipients
        from kodybot.operations.alerts.sending import lines_of
        from kodybot.services.messages import for_terminal

        if args[1:] or (opts.clients and (args or not opts.send)):
            raise self.usage_error()
        with self.state.reading() as connection:
            client = clients.existing(connection, args[0]) if args else None
        if client and opts.send and not client.alerts_to:
            raise WrongCall(f"{client.name} has no destination. Give it one with --alerts-to.")
        morning = digest.Morning(self.state, self.config.time_zone, client)
        since = morning.now - min(opts.days or 1, 400) * digest.DAY
        # The operator's floor is for what interrupts. The digest is where the rest is told.
        reader = Reader.of(client) if client else Reader()
        readers = {
            destination: chosen
            for destination, all_there in (recipients(self.state) if opts.send else {}).items()
            if (
                chosen := [
                    each if each.client else reader
                    for each in all_there
                    if opts.clients or each.client == client
                ]
            )
        }
        if not any(reader in each for each in readers.values()):
            shown = digest.Digest(morning, reader, since)
            if shown.sites or shown.has_news:
                print(for_terminal(lines_of(shown.written().entries)))
            elif not opts.send:
                print("No site is watched. `scrapy sites add FILE` reads a spreadsheet of them.")
        done = digest.send(morning, readers, opts.days and since)
        if problems := [each.problem for each in done if each.problem]:
            raise Failure(f"Not delivered: {'; '.join(problems)}. The next digest covers it.")
        if readers and self.is_watched:
            print(f"Sent {count(sum(each.digests for each in done), 'digest')}.")
