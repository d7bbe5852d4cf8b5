"""Tells from one page alone that it is not what a visitor came for."""

import re

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.text import lines, remove, visible_copy
from kodybot.web.private_paths import is_login

_THING = (
    r"(?:(?:denne|denna|den här|diese|this|the|that|die|den) )?"
    r"(?:siden?|sidan?|seite|page|produkt(?:et|en)?|product|varen?|indholdet|content)"
)
_NOT_FOUND = (
    rf"(?:{_THING}(?:,? (?:du|you|sie|die sie)\b[\w' ’]{{0,30}},?)? )?"
    r"(?:(?:blev|kunne|kan|er|ble|kunde|wurde|konnte|was|is|could|can) ?)?"
    r"(?:desværre |tyvärr |leider )?"
    r"(?:(?:ikke|inte|nicht|not|n['’]t) (?:be )?(?:fundet|findes|funnet|hittas|gefunden|found)"
    r"|(?:findes|finnes|finns|hittades|eksisterer|existiert) "
    r"(?:desværre |tyvärr )?(?:ikke|inte|nicht)"
    r"|does(?: not|n['’]t) exist|no longer exists)(?: længere| mere| längre| werden| mehr)?"
    r"|(?:vi|we) (?:kunne|kan|kunde|could|can) ?(?:ikke|inte|not|n?['’]t) "
    rf"(?:finde?|hitta) {_THING}.*"
    rf"|(?:vi )?fant ikke {_THING}|nothing found"
)
# The whole of a heading, or of one part of a title: "404 reasons to shop" is an ordinary page.
_SAYS_NOT_FOUND = re.compile(
    r"(?:(?:o+ps|ups|hov(?:sa)?|hoppsan|beklager|sorry|desværre|øv)\W+)?"
    rf"(?:(?:(?:fejl|feil|fel|fehler|error) )?404(?: error| fejl)?(?:\W+(?:{_NOT_FOUND}))?"
    rf"|(?:{_NOT_FOUND})(?:\W+404)?)\W*",
    re.IGNORECASE,
).fullmatch
_TITLE_PARTS = re.compile(r" [|·•–—-] |: ")
_SAYS_LOG_IN = re.compile(
    r"\b(?:log ?in|log ind|logga in|logg inn|sign in|anmeld\w+|password|adgangskode|kodeord)\b",
    re.IGNORECASE,
).search
_AROUND_THE_CONTENT = "header, nav, footer, aside, dialog, [role=dialog], [class*=modal i]"
_FEW_WORDS = 60


def is_soft_404(page: Document) -> bool:
    if page.tree.css_first("body.error404, body.template-404"):
        return True
    body = visible_copy(page)
    headings = [" ".join(lines(node)) for node in body.css("h1")[:3]]
    remove(body, _AROUND_THE_CONTENT)
    shown = lines(body)
    # On a page with next to nothing else, any line may be the message.
    brief = shown if sum(len(line.split()) for line in shown) < _FEW_WORDS / 2 else []
    said = (*_TITLE_PARTS.split(page.title[:300]), *headings, *brief)
    return any(len(text) < 150 and _SAYS_NOT_FOUND(text) for text in said)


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
