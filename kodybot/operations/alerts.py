"""Sends new and resolved findings, and failed runs, to a webhook."""

import logging
import os
import secrets
import time
from typing import NamedTuple

from kodybot.errors import Failure, WrongCall
from kodybot.storage import locks
from kodybot.storage.database import Database
from kodybot.utils.terminal import count

WEBHOOK = "KODYBOT_WEBHOOK_URL"
AFTER_A_RUN, ON_REQUEST = 15, 600
"""Seconds after which no further message is begun."""

_RETRY_WAITS = (1, 2)
# Well inside the lease on the lock, which is renewed before each attempt.
_LONGEST_WAIT = 8

logger = logging.getLogger(__name__)


class Delivery(NamedTuple):
    sent: int
    left: int
    problem: str | None = None
    """Why some are left. None if another process is sending them."""

    def __str__(self) -> str:
        sent = f"Sent {count(self.sent, 'alert')}."
        if not self.left:
            return sent if self.sent else "No alert is waiting."
        why = f"{self.problem}. `scrapy alerts` or the next run tries again"
        why = why if self.problem else "another process is sending"
        return f"{f'{sent} ' * bool(self.sent)}{count(self.left, 'alert')} waiting: {why}."


def webhook_url() -> str:
    return os.environ.get(WEBHOOK, "").strip()


def send_alerts(database: Database, run: str | None = None) -> None:
    """Called after every run, once its end is recorded. It never changes how the run ended."""
    if webhook_url():
        try:
            if (delivery := deliver(database, AFTER_A_RUN, run)).problem:
                logger.warning("%s", delivery)
        except (Failure, WrongCall) as error:
            logger.warning("Alerts are waiting. %s", error)


def deliver(database: Database, seconds: float, run: str | None = None) -> Delivery:
    """Sends what is waiting, unless another process is at it: that one then sends ours too."""
    from kodybot.operations.alert_messages import messages
    from kodybot.services.webhook import NotDelivered, Webhook
    from kodybot.storage import alerts

    with database.writing() as tx:
        alerts.collect(tx, run)
    webhook, claim = (
        Webhook(webhook_url(), WEBHOOK),
        locks.LockRequest("alerts", secrets.token_hex(8)),
    )
    deadline, sent, waits = time.monotonic() + seconds, 0, iter(_RETRY_WAITS)
    while True:
        with database.writing() as tx:
            waiting = alerts.waiting(tx)
            # In one transaction, so that nothing is queued between the last look and letting go.
            if not waiting or locks.take(tx, [claim])[0]:
                locks.give_up(tx, [claim])
                return Delivery(sent, len(waiting))
        left = len(waiting)
        try:
            for text, keys, number in messages(waiting):
                if time.monotonic() > deadline:
                    raise NotDelivered(f"there was no time for all in {seconds} s", wait=None)
                webhook.post(text)
                sent, left, waits = sent + number, left - number, iter(_RETRY_WAITS)
                with database.writing() as tx:
                    alerts.mark_sent(tx, keys)
                    if locks.take(tx, [claim])[0]:
                        break
        except NotDelivered as error:
            usual = next(waits, None)
            wait = None if usual is None or error.wait is None else max(usual, error.wait)
            if wait is None or wait > min(_LONGEST_WAIT, deadline - time.monotonic()):
                with database.writing() as tx:
                    locks.give_up(tx, [claim])
                return Delivery(sent, left, str(error))
            time.sleep(wait)
