"""Compares what a store's pages say on returns and shipping.

Rules compare the figures. With a key, the model gets those sentences and nothing else, and has the
last word on each pair.
"""

from collections.abc import Iterator
from itertools import islice, product

from pydantic import BaseModel

from kodybot.services import model
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.statements import Pair, Terms, conflicts, one_per_topic, quoted
from kodybot.todas.terms import TOPICS, Claim

MOST_SENTENCES, MOST_SUSPECTED = 80, 20

_INSTRUCTIONS = (
    "The sentences come from one web shop's pages, in Swedish, Danish or English, and concern its "
    "periods and fees for returns, and its shipping costs, free-shipping limits and delivery "
    "times. List the pairs that cannot both be true for the same customer and order. Different "
    "places, shipping methods, products or rights do not contradict each other, and neither do a "
    "statutory period and a longer voluntary one. Simple rules found the pairs under `suspected`: "
    "list each of them that is right, and any that they missed. Give each pair by the numbers of "
    "its sentences. If in doubt, leave the pair out."
)


class _Pair(BaseModel):
    first: int
    second: int


class _Verdict(BaseModel):
    contradictions: list[_Pair]


async def find_contradictions(audit: StoreAudit) -> None:
    """A finding is resolved only once both pages that it quotes have been read again."""
    note = f"{audit.task.name} quoted"
    pages: dict[str, list[str]] = dict(audit.notes.get(note, {}))
    for url in dict.fromkeys(url for urls in pages.values() for url in urls):
        if url not in audit.statuses:
            await audit.page(url)
    suspected = list(conflicts(audit.claims))
    by_model = await _ask_model(audit, suspected[:MOST_SUSPECTED])
    if by_model is not None:
        confirmed = set(map(quoted, by_model))
        suspected = [pair for pair in suspected if quoted(pair) in confirmed]
    by_rules, by_either = one_per_topic(suspected), one_per_topic((*suspected, *(by_model or ())))
    verdicts = [(topic, topic, by_rules.get(topic)) for topic in TOPICS]
    if by_model is not None:
        # Under a name of their own, as rules alone must not resolve them.
        verdicts += (
            (f"{topic}, by the model", topic, None if topic in by_rules else by_either.get(topic))
            for topic in TOPICS
        )
    for about, topic, conflict in verdicts:
        if conflict or (audit.statuses and audit.has_read(pages.get(about, ()))):
            audit.examine(Terms(audit.store.url, about, topic, conflict))
            pages[about] = [claim.url for claim in conflict or ()]
    audit.notes[note] = {about: urls for about, urls in pages.items() if urls}


async def _ask_model(audit: StoreAudit, suspected: list[Pair]) -> list[Pair] | None:
    """It answers with numbers, so a finding can quote nothing but the store's own sentences."""
    if not model.is_configured():
        return None
    first = {claim.sentence for pair in suspected for claim in pair}
    by_sentence: dict[str, list[Claim]] = {}
    for claim in audit.claims:
        by_sentence.setdefault(claim.sentence, []).append(claim)
    chosen = islice(sorted(by_sentence, key=lambda text: text not in first), MOST_SENTENCES)
    numbers = {text: number for number, text in enumerate(chosen, 1)}
    if len(numbers) < 2:
        return []
    data = {
        "sentences": [{"number": number, "text": text} for text, number in numbers.items()],
        "suspected": [
            {"first": numbers[one.sentence], "second": numbers[other.sentence]}
            for one, other in suspected
        ],
    }
    try:
        verdict = await model.ask(_INSTRUCTIONS, data, _Verdict)
    except model.NoModel as error:
        audit.task.logger.warning("Rules alone compared %s: %s.", audit.store.url, error.reason)
        return None
    return list(_pairs(verdict, {number: by_sentence[text] for text, number in numbers.items()}))


def _pairs(verdict: _Verdict, claims: dict[int, list[Claim]]) -> Iterator[Pair]:
    """The model does not see the headings, which may set a named condition."""
    for pair in verdict.contradictions:
        both = product(claims.get(pair.first, ()), claims.get(pair.second, ()))
        alike = [(a, b) for a, b in both if a.is_comparable(b) and a.sentence != b.sentence]
        yield from sorted(alike, key=lambda each: each[0].agrees(each[1]))[:1]
