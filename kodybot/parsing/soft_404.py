"""Tells a page that answers 200 and says "not found" from an article about that error.

It knows English, Romanian, Danish, Swedish, Norwegian and German.
"""

import re

from kodybot.parsing.document import Document, squeeze
from kodybot.parsing.sentences import pieces
from kodybot.parsing.text import one_line, take_readable_text, visible_copy
from kodybot.web.urls import path_of

_WITHOUT_DIACRITICS = str.maketrans("ăâîșşțţ’", "aaisstt'")
# The long patterns are compiled on first use, as every command imports this module.
_PAGE = (
    r"(?:(?:denne|denna|den här|den (?:ønskede|begärda|efterfrågade|sökta)|diese|this|that|die"
    r"|den|the(?: requested)?|requested|aceasta|acest) )?"
    r"(?:(?:web)?(?:siden?|sidan?|seite|page)|pagina|url|articolul|article|artikel?n|post"
    r"|produ[ck]t(?:et|en)?|produs(?:ul)?|varen?|indholdet|content|continutul|resource|file)"
    r"(?: (?:cautata?|solicitata?|ceruta?|accesata?|dorita?)"
    r"|,? (?:(?:that|som|die) )?(?:du|you|sie|pe care)\b[\w' -]{0,35},?)?"
)
_SADLY = r"(?:desværre |tyvärr |leider )?"
_NOT_FOUND = (
    rf"(?:{_PAGE} )?(?:(?:blev|kunne|kan|er|ble|kunde|wurde|konnte|was|is|could|can) ?)?{_SADLY}"
    rf"(?:(?:ikke|inte|nicht|not|n?'t) (?:be )?(?:fundet|findes|funnet|hittas|gefunden|found)"
    rf"|(?:findes|finnes|finns|hittades|eksisterer|existerar|existiert) {_SADLY}(?:ikke|inte|nicht)"
    r"|does(?: not|n't) exist|no longer exists|negasita?|inexistenta?"
    r"|nu (?:mai )?(?:exista|(?:a fost|a putut fi|poate fi|s-a) gasita?))"
    r"(?: længere| mere| längre| kvar| werden| mehr| any ?more| here| on this \w+| at /\S*"
    r"| (?:or|sau|eller) [\w' ]{5,40})?"
    r"|(?:(?:vi|we) )?(?:(?:kunne|kan|kunde|could|can) ?(?:ikke|inte|not|n?'t) (?:seem to )?"
    rf"(?:finde?|hitta)|fant ikke|hittade inte|nu (?:am gasit|(?:am putut|putem) gasi)) {_PAGE}.*"
    r"|nothing (?:was )?found"
)
_SORRY = (
    r"(?:wh)?o+ps|ups|hopa|hov(?:sa)?|hoppsan|beklager|(?:we(?:'re| are) )?sorry|desværre|øv"
    r"|tyvärr|ne pare rau|din pacate|oh no|unfortunately"
)
_404 = r"(?:(?:http|fejl|feil|fel|fehler|error|eroarea?|page) ){0,2}404(?:[ -](?:error|fejl|fel))?"
# The whole of a heading, or of one part of a title: "404 reasons to shop" is an ordinary page.
_SAYS_NOT_FOUND = (
    rf"\W*(?:(?:{_SORRY})\W+(?:but |men |dar )?)?"
    r"(?:it (?:looks like|seems(?: that)?) |se pare ca )?"
    rf"(?:{_404}(?:\W+(?:{_NOT_FOUND}))?|(?:{_NOT_FOUND})(?:\W+{_404})?)\W*"
)
_APOLOGY = (
    rf"\W*(?:{_SORRY}|{_PAGE}\b.{{0,30}}\b(?:not|\w+n't|nu|ikke|inte|nicht|might|may)"
    r"|(?:we|vi) (?:could|can|kunne|kunde|kan)|it (?:looks|seems)|nu am|se pare)\b"
)
# What a text about the error speaks of, and an apology for it seldom does.
_TECHNICAL = (
    r"\b(serv(?:er|rar)|webb?server|http|stat(?:us|e\b)|cod(?:e|ul)?\b|redirec|omdirig|browser"
    r"|webbläsar|clien|crawl|visitor|vizitator|besök|besøg|means|inseamna|betyder|indicat"
    r"|er(?:ror|oare)|fejl|fel(?:et|kod|meddel)|fehler)"
)
_TITLE_PARTS = re.compile(r" [|·•–—»/-] |:+ ").split
_TEMPLATES = {"error404", "template-404"}
_LONGEST_MESSAGE, _BRIEF, _LONG = 150, 300, 4000
_OPENING_LINES = 3
_WORDS_IN_PROSE, _FEW_WORDS, _SOME_WORDS, _MANY_WORDS = 8, 20, 120, 250


def is_soft_404(page: Document, content: str | None = None) -> bool:
    """`content` is its readable text, if the caller has that."""
    classes = page.tree.body.attrs.sget("class").split() if page.tree.body else ()
    if _TEMPLATES.intersection(classes) or path_of(page.canonical or page.url) == "/404":
        return True
    content = take_readable_text(page) if content is None else content
    opening = content[: _OPENING_LINES * _LONGEST_MESSAGE].split("\n")[:_OPENING_LINES]
    said = [*_TITLE_PARTS(page.title[:300]), opening[0]]
    if len(content) < _BRIEF:
        # With next to nothing else, the message may stand under a heading such as "Oops".
        said += (sentence for line in opening for sentence in pieces(line))
    is_said = any(map(_says_not_found, said)) or (
        len(content) < _LONG and _has_such_a_heading(page)
    )
    return is_said and not _is_article(_plain(content).split("\n"))


def _says_not_found(text: str) -> bool:
    return len(text) < _LONGEST_MESSAGE and bool(re.fullmatch(_SAYS_NOT_FOUND, _plain(text)))


def _has_such_a_heading(page: Document) -> bool:
    written = (squeeze(node.text(separator=" ")) for node in page.tree.tags("h1")[:3])
    if not any(map(_says_not_found, written)):
        return False
    # This look is dear, and tells whether the heading is shown.
    shown = (one_line(node) for node in visible_copy(page).css("h1")[:3])
    return any(map(_says_not_found, shown))


def _is_article(content: list[str]) -> bool:
    prose = " ".join(line for line in content if len(line.split()) >= _WORDS_IN_PROSE)
    words, subjects = len(prose.split()), len(set(re.findall(_TECHNICAL, prose)))
    sentences = (line for line in content[:_OPENING_LINES] if line.endswith((".", "!")))
    if any(re.match(_APOLOGY, each) for each in sentences):
        return words >= _SOME_WORDS and subjects >= 4
    return words >= _MANY_WORDS or (words >= _FEW_WORDS and subjects >= 2)


def _plain(text: str) -> str:
    return text.lower().translate(_WITHOUT_DIACRITICS)
