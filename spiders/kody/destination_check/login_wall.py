"""Tells from one page alone that a login stands in its place."""

import re

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.text import lines, remove, visible_copy
from kodybot.web.private_paths import is_login

_SAYS_LOG_IN = re.compile(
    r"\b(?:log ?in|log ind|logga in|logg inn|sign in|anmeld\w+|password|adgangskode|kodeord)\b",
    re.IGNORECASE,
).search
_AROUND_THE_CONTENT = "header, nav, footer, aside, dialog, [role=dialog], [class*=modal i]"
_FEW_WORDS = 60


def is_login_wall(page: Document, was_redirected: bool, has_price: bool) -> bool:
    """A login box in a menu, or beside real content, is no wall."""
    if page.tree.css_first('input[name="form_type"][value="storefront_password"]'):
        return True
    if was_redirected and is_login(page.url):
        return True
    body = visible_copy(page)
    remove(body, _AROUND_THE_CONTENT)
    if has_price or not body.css_first('input[type="password" i]'):
        return False
    remove(body, "form")
    heading = body.css_first("h1")
    named = _SAYS_LOG_IN(f"{page.title} {squeeze(heading.text()) if heading else ''}")
    words = sum(len(line.split()) for line in lines(body))
    return words < (_FEW_WORDS * 3 if named else _FEW_WORDS / 3)
