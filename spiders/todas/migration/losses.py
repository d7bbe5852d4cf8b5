"""What does not carry over. `losses.toml` has the words for each kind."""

import tomllib
from functools import cache
from importlib.resources import files

Loss = tuple[str, str]
"""A check, and its evidence."""


@cache
def wording() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("losses.toml").read_text("utf-8"))
