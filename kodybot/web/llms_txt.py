"""Tells an llms.txt from what many sites serve in place of a 404."""

import re

from scrapy.http import Response

from kodybot.utils.phrases import phrase
from kodybot.web.responses import is_html

_START = re.compile(r"\s*(?:<!--.{0,1000}?-->\s*)?(\S?)", re.DOTALL).match


def why_not_llms_txt(response: Response) -> str | None:
    """For an answer with status 2xx. None if it is one."""
    sign = found[1] if (found := _START(response.text)) else ""
    if sign == "<" or (sign not in ("", "#") and is_html(response)):
        return phrase("an HTML page is served in its place")
    return phrase("what is served there is empty or not Markdown") if sign in ("", "{") else None
