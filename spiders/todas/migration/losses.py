"""What does not carry over. `losses.toml` has the words for each kind."""

from functools import cache

from kodybot.utils.files import packaged_toml

Loss = tuple[str, str]
"""A check, and its evidence."""


@cache
def wording() -> dict[str, list[str]]:
    return packaged_toml(__package__, "losses.toml")
