"""Search by meaning. Only this module can be imported without the `semantic` extra."""

import logging
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING

from kodybot.config import Config
from kodybot.errors import Failure, WrongCall

if TYPE_CHECKING:
    from kodybot.codai.meaning.model import Model

logger = logging.getLogger(__name__)

HOW_TO_INSTALL = "Search by meaning needs its extra: pip install '.[semantic]'"
_RETRY_AFTER = 600

_failed_at: dict[str, float] = {}


def is_installed() -> bool:
    return all(map(find_spec, ("ctranslate2", "faiss", "tokenizers")))


def model_for_search(config: Config) -> "Model | None":
    """If it cannot be had, the search goes on by words, and says so."""
    name = config.embedding_model
    if name in _failed_at and time.monotonic() < _failed_at[name] + _RETRY_AFTER:
        return None
    try:
        if not is_installed():
            raise WrongCall(HOW_TO_INSTALL)
        from kodybot.codai.meaning.model import load

        return load(config)
    except (Failure, WrongCall) as error:
        logger.warning("The index has vectors, but this search is by words alone. %s", error)
        _failed_at[name] = time.monotonic()
        return None
