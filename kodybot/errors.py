"""The ways a run, or one address in it, can fall short."""

import traceback

from scrapy.exceptions import DropItem, IgnoreRequest

FAILED, WRONG_CALL, FINDINGS = 1, 2, 3


class WrongCall(Exception):
    """The caller must change something. Exit code 2, with this message and no traceback."""


class Failure(Exception):
    """The job cannot be done here. Exit code 1, with this message and no traceback."""


class StorageError(Failure):
    """The database or the data folder cannot be used. Nothing more is sent."""


class UndeclaredItem(DropItem):
    """A task produced what it may not keep. The run fails."""


class Unread(IgnoreRequest):
    """One address was not read. The reason is shown and stored, so it never quotes a page."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status


class NotSent(Unread):
    """The request never left."""


class RobotsDisallowed(NotSent):
    """robots.txt closes the address to this bot."""


class SiteUnavailable(NotSent):
    """The whole site is out of bounds for now."""


class AlreadyAsked(NotSent):
    """An earlier request, perhaps another run's, has made this one needless."""


class DownloadFailed(Unread):
    """The request was attempted, and no usable answer came."""


class NoSuchHost(NotSent):
    """The host name does not resolve."""


class ConnectionRefused(DownloadFailed):
    """Nothing listens there."""


class TlsFailed(DownloadFailed):
    """No secure connection could be made."""


class BadCertificate(TlsFailed):
    """The certificate is expired, untrusted or another host's."""


class TooManyRedirects(Unread):
    """They go round in a loop, or on beyond the limit."""


class Excluded(Unread):
    """The site answered, and what it said keeps the page out for good."""


def where_it_failed(error: BaseException) -> str:
    """An exception's type and traceback. Its message is left out, as it may quote a page."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}"
