"""Secrets and service addresses, which no `-a` argument may carry."""

import os
import re
from pathlib import Path

from kodybot.errors import WrongCall
from kodybot.inputs.files import read_text
from kodybot.web.addresses import BadAddress, from_user


def secret(name: str) -> str:
    """From the variable, or from the file that NAME_FILE names. Empty if neither is set."""
    file = os.environ.get(f"{name}_FILE")
    value = os.environ.get(name, "").strip() or (read_text(Path(file)).strip() if file else "")
    if not re.fullmatch(r"[!-~]{0,500}", value):
        raise WrongCall(f"{name} must be one word of plain characters, with nothing around it.")
    return value


def service_address(name: str, default: str) -> str:
    """Without a last slash."""
    try:
        return from_user(os.environ.get(name, "").strip() or default).rstrip("/")
    except BadAddress as error:
        raise WrongCall(f"{name} is {error}.") from None
