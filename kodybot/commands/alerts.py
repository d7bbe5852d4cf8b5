import sys
from argparse import ArgumentParser, Namespace

from kodybot.cli import BaseCommand
from kodybot.errors import Failure, WrongCall


class Command(BaseCommand):
    """Send the alerts that are waiting to the webhook in KODYBOT_WEBHOOK_URL"""

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--test", action="store_true", help="send a test message instead")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from kodybot.extensions.progress import ALWAYS_SHOW
        from kodybot.operations.alerts import ON_REQUEST, WEBHOOK, deliver, webhook_url

        self.refuse_arguments(args)
        said = f"Alerts are off. Set {WEBHOOK} to turn them on."
        if opts.test:
            if not webhook_url():
                raise WrongCall(said)
            _send_test()
            return
        if webhook_url():
            delivery = deliver(self.state, ON_REQUEST)
            if delivery.problem:
                raise Failure(delivery)
            said = str(delivery)
        # Cron runs this every hour, and mails whatever it prints.
        if sys.stdout.isatty() or (self.settings and self.settings.getbool(ALWAYS_SHOW)):
            print(said)


def _send_test() -> None:
    from kodybot.operations.alerts import WEBHOOK, webhook_url
    from kodybot.services.webhook import NotDelivered, Webhook

    try:
        Webhook(webhook_url(), WEBHOOK).post("This is a test. kodybot's alerts will arrive here.")
    except NotDelivered as error:
        raise Failure(f"The test message was not delivered: {error}.") from None
    print("The webhook took the test message.")
