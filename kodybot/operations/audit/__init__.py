"""Checks what was sent and what is stored against the policies, without trusting the enforcers."""

from typing import NamedTuple


class Breach(NamedTuple):
    rule: str
    """A stable id, such as pace."""
    task: str
    url: str
    at: float | None
    detail: str
