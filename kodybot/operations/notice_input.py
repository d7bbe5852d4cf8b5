"""Checks a removal request, from the form or the command line."""

import re
from collections.abc import Callable

from kodybot.storage.notices import ILLEGAL_CONTENT, KINDS, REMOVAL, Notice, due
from kodybot.web.urls import BadAddress, from_user

LONGEST = {"name": 200, "email": 254, "message": 5000}

_EMAIL = re.compile(r"[^\s@]+@[^\s@.]+(?:\.[^\s@.]+)+").fullmatch
_IS_MORE_THAN_ONE = re.compile(r"\s|[,;|](?:https?://|www\.)", re.IGNORECASE).search
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class BadNotice(ValueError):
    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems
        """By field, in words for the sender."""


def read_notice(
    fields: dict[str, str],
    received_at: float,
    bot: str = "codai",
    from_form: bool = False,
    _: Callable[[str], str] = str,
) -> Notice:
    """The form must give what the operator would otherwise have in the sender's e-mail.

    `_` translates the problems.
    """
    kind, url, name, email, message = (
        _UNSTORABLE.sub("", fields.get(each, "")).replace("\r\n", "\n").strip()
        for each in ("kind", "url", "name", "email", "message")
    )
    problems = {}
    if kind not in KINDS:
        problems["kind"] = _("Choose what the request is about.")
    if _IS_MORE_THAN_ONE(url):
        problems["url"] = _(
            "Give one address here, with no spaces. List any others in the message."
        )
    try:
        url = from_user(url)
    except BadAddress:
        example = _("Give the address of the page or site, such as https://example.com/page.")
        problems.setdefault("url", example)
    if email and not _EMAIL(email):
        problems["email"] = _("That is not an e-mail address.")
    if from_form:
        # Illegal content may be reported anonymously.
        if not email and kind != ILLEGAL_CONTENT:
            problems["email"] = _("Give an e-mail address, so that we can answer you.")
        if not message and kind != REMOVAL:
            problems["message"] = _("Say what on the page the request is about, and why.")
        if not fields.get("good_faith"):
            problems["good_faith"] = _("Confirm this to send the request.")
    for field, value in (("name", name), ("email", email), ("message", message)):
        if len(value) > LONGEST[field]:
            problems[field] = _("Use at most %(most)d characters.") % {"most": LONGEST[field]}
    if problems:
        raise BadNotice(problems)
    return Notice(
        kind=kind,
        bot=bot,
        url=url,
        name=name,
        email=email,
        message=message,
        received_at=received_at,
        due_at=due(kind, received_at),
    )
