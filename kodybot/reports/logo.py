"""The agency's logo, to be put inside each report."""

import re
from base64 import b64encode
from functools import cache
from pathlib import Path

from kodybot.errors import WrongCall
from kodybot.utils.files import read_bytes

_LARGEST = 1_000_000
# By what a file holds, as a saved image often has the wrong ending.
_TYPES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
    "svg+xml": rb"(?:\xef\xbb\xbf)?\s*(?=<)(?!<!(?i:doctype html)|<html).*?<svg\b",
}


@cache
def data_address(path: Path) -> str:
    if len(image := read_bytes(path)) > _LARGEST:
        raise WrongCall(f"The logo {path} is over 1 MB, and every report holds a copy of it.")
    for name, start in _TYPES.items():
        if re.match(start, image, re.DOTALL):
            return f"data:image/{name};base64,{b64encode(image).decode()}"
    raise WrongCall(f"The logo {path} is not a PNG, JPEG, GIF, WebP or SVG image.")
