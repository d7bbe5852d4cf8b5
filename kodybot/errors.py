"""The ways a run, or one address in it, can fall short."""

import traceback
from enum import Enum, auto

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


class Ending(Enum):
    """How a request ended, which decides what may be said of the site."""

    ANSWERED = auto()
    """The checks say what to make of it."""
    REFUSED = auto()
    """It shut us out or was busy. That says nothing about its visitors."""
    SITE_FAILED = auto()
    """A problem, once it is confirmed."""
    WE_FAILED = auto()
    """Nothing may be said, and the run fails."""
    LEFT = auto()
    """We chose not to ask or to read: robots.txt, a block, one of our limits."""


class Unread(IgnoreRequest):
    """One address was not read. The reason is shown and stored, so it never quotes a page."""

    ending: Ending | None = None
    """None if the status tells. Read it through `responses.ending`."""
    unseen = False
    """The server saw no request, so none of a week's or a month's is used up."""

    def __init__(self, reason: str, status: int | None = None, ending: Ending | None = None):
        super().__init__(reason)
        self.reason = reason
        self.status = status
        self.ending = ending or self.ending


class NotSent(Unread):
    """The request never left."""

    unseen = True


class OwnFailure(NotSent):
    """We have no resolver, no route or no file descriptors."""

    ending = Ending.WE_FAILED


class Stalled(Unread):
    """This process stood still while the answer was due."""

    ending = Ending.WE_FAILED


class RobotsDisallowed(NotSent):
    """robots.txt closes the address to this bot."""


class SiteUnavailable(NotSent):
    """The whole site is out of bounds for now."""


class RobotsUnavailable(SiteUnavailable):
    """Its robots.txt was asked for, and failed."""


class AlreadyAsked(NotSent):
    """An earlier request, perhaps another run's, has made this one needless."""


class DownloadFailed(Unread):
    """The request was attempted, and no usable answer came."""

    ending = Ending.SITE_FAILED


class NoSuchHost(NotSent):
    """The host name does not resolve."""

    ending = Ending.SITE_FAILED


class NotConnected(DownloadFailed):
    """No connection came about."""

    unseen = True


class ConnectionRefused(NotConnected):
    """Nothing listens there."""


class TlsFailed(NotConnected):
    """No secure connection could be made."""


class BadCertificate(TlsFailed):
    """The certificate is expired, untrusted or another host's."""


class UnknownIssuer(BadCertificate):
    """It leads to no trusted root, perhaps only because an intermediate was left out."""


class TooManyRedirects(Unread):
    """They go round in a loop, or on beyond the limit."""

    ending = Ending.SITE_FAILED


class TooCostly(Unread):
    """Reading it would take more time or memory than one page may."""


class Excluded(Unread):
    """The site answered, and what it said keeps the page out for good."""


def where_it_failed(error: BaseException) -> str:
    """An exception's type and traceback. Its message is left out, as it may quote a page."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}"
