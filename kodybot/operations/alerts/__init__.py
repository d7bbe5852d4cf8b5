"""Tells the operator and each client of new and resolved findings, and of failed runs."""

import logging

from kodybot.errors import Failure, WrongCall
from kodybot.operations.alerts.recipients import recipients
from kodybot.storage.database import Database

AFTER_A_RUN, ON_REQUEST = 15, 600
"""Seconds after which no further message is begun."""

logger = logging.getLogger(__name__)


def send_alerts(database: Database, run: str | None = None) -> None:
    """Called after every run, once its end is recorded. It never changes how the run ended."""
    try:
        if recipients(database):
            from kodybot.operations.alerts.queue import deliver

            if (delivery := deliver(database, AFTER_A_RUN, run)).problem:
                logger.warning("%s", delivery)
    except (Failure, WrongCall) as error:
        logger.warning("Alerts are waiting. %s", error)
