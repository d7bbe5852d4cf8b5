"""One product text's facts, and the verdicts of its sources so far."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from kodybot.errors import Unread, WrongCall
from kodybot.parsing.document import Document
from kodybot.utils.files import is_plain_text, read_text
from kodybot.utils.terminal import count
from spiders.todas.fact_check.extraction import facts_in, facts_on
from spiders.todas.fact_check.facts import Fact
from spiders.todas.fact_check.items import CheckedFact
from spiders.todas.fact_check.packaging import PACKAGE_LABELS
from spiders.todas.fact_check.verdicts import CONFIRMED, CONTRADICTED, NOT_FOUND, Verdict, judge

MOST_CHARACTERS, MOST_CLAIMS = 100_000, 300

_HTML = re.compile(
    r"</?(?:p|br|li|div|td|h[1-6]|span|strong|b)\b[^<>]{0,200}>", re.IGNORECASE
).search
# A line that ends mid-sentence, as editors and e-mail wrap them.
_WRAPPED = re.compile(r"(?m)^(.{55,}[^\s.!?:|]) *\n(?=[a-zåäö\d])")


class Review:
    def __init__(self, path: Path) -> None:
        self._claims = _claims_in(path)
        self._verdicts: dict[str, list[Verdict]] = {}

    def add(self, url: str, source: Sequence[Fact]) -> None:
        self._verdicts[url] = [judge(claim, self._claims, source) for claim in self._claims]

    def results(self, sources: int) -> Iterator[CheckedFact]:
        """One for each fact. Without a source that was read, there is nothing to say."""
        unread = sources - len(self._verdicts)
        for number, claim in enumerate(self._claims if self._verdicts else ()):
            said = {
                verdicts[number].word: (url, verdicts[number].evidence)
                for url, verdicts in sorted(self._verdicts.items(), reverse=True)
            }
            word = next(each for each in (CONTRADICTED, CONFIRMED, NOT_FOUND) if each in said)
            url, evidence = said[word]
            reason = None
            if word == CONTRADICTED and CONFIRMED in said:
                reason = f"the sources disagree: {said[CONFIRMED][0]} confirms it"
            elif word == NOT_FOUND and unread:
                reason = f"{count(unread, 'source')} could not be read"
            yield CheckedFact(
                url=url,
                type=claim.type,
                name=_name(claim),
                value=claim.written,
                claim=claim.sentence,
                verdict=word,
                source_value=evidence.written if evidence else None,
                evidence=evidence.sentence if evidence else None,
                reason=reason,
            )


def _name(claim: Fact) -> str:
    name = claim.name or claim.shape or claim.group
    return f"package {name}" if claim.packaged and name not in PACKAGE_LABELS else name


def _claims_in(path: Path) -> list[Fact]:
    text = read_text(path)
    if not is_plain_text(text):
        raise WrongCall(f"{path} is not plain text, Markdown or HTML. Save it as one of those.")
    if len(text) > MOST_CHARACTERS:
        raise WrongCall(f"{path} is longer than {MOST_CHARACTERS:,} characters. Give one product.")
    text = "\n".join(normalize("NFC", text).splitlines())
    try:
        if _HTML(text):
            facts = facts_on(Document(text, "https://text.invalid/"))
        else:
            facts = facts_in(re.sub(r"\*\*|__|`", "", _WRAPPED.sub(r"\1 ", text)).splitlines())
    except Unread as error:
        raise WrongCall(f"Cannot read {path}: {error.reason}.") from None
    claims = {(fact.type, fact.name, fact.values): fact for fact in reversed(facts)}
    if not claims:
        raise WrongCall(f"{path} states no measure, weight, material or origin to check.")
    if len(claims) > MOST_CLAIMS:
        raise WrongCall(f"{path} states more than {MOST_CLAIMS} facts. Give one product.")
    return sorted(claims.values(), key=facts.index)
