"""Sends new and resolved findings, and failed runs, to a webhook."""

from kodybot.config import Config
from kodybot.storage.database import Database


def send_alerts(config: Config, database: Database) -> None:
    """Called after every run, once its end is recorded."""
