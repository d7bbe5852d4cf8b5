from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand
from kodybot.errors import Failure, WrongCall

_OFF = "Alerts are off. Set KODYBOT_WEBHOOK_URL or KODYBOT_ALERTS_TO to turn them on."


class Command(BaseCommand):
    """Send the alerts that are waiting, to the operator and to each client"""

    usage = "[--test [CLIENT]]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--test", action="store_true", help="send the operator, or a client, a test message"
        )

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.operations.alerts import ON_REQUEST
        from kodybot.operations.alerts.queue import deliver
        from kodybot.operations.alerts.recipients import channel_to, recipients

        self.refuse_arguments(args[opts.test :])
        if opts.test:
            self._test(args)
            return
        said = _OFF
        if readers := recipients(self.state):
            delivery = deliver(self.state, ON_REQUEST)
            # A wrong setting is named before there is anything to send.
            wrong = []
            for destination in readers:
                try:
                    channel_to(destination)
                except WrongCall as error:
                    wrong.append(str(error))
            if wrong:
                raise WrongCall(delivery if delivery.problem else "\n".join(dict.fromkeys(wrong)))
            if delivery.problem:
                raise Failure(delivery)
            said = str(delivery)
        if self.is_watched:
            print(said)

    def _test(self, names: list[str]) -> None:
        from kodybot.operations import clients
        from kodybot.operations.alerts.queue import problem_at
        from kodybot.operations.alerts.recipients import Reader, channel_to, operator_destinations
        from kodybot.operations.alerts.wording import Wording
        from kodybot.services.messages import NotDelivered, Span

        with self.state.reading() as connection:
            client = clients.existing(connection, names[0]) if names else None
        if not (destinations := client.alerts_to if client else operator_destinations()):
            raise WrongCall(f"{client.name} has no destination." if client else _OFF)
        said, problems = Wording(Reader(client)).test(), []
        for destination in destinations:
            try:
                channel_to(destination).post(said, [[Span(said)]])
                print(f"{destination} took the test message.")
            except NotDelivered as error:
                problems.append(problem_at(destination, error))
        if problems:
            raise Failure(f"The test message was not delivered: {'; '.join(problems)}.")
