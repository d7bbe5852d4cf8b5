"""Compares what a store's pages say on returns and shipping.

Rules compare the figures. With a key, the model also gets those sentences, and nothing else.
"""

from pydantic import BaseModel

from kodybot.services import model
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.statements import Pair, Terms, first_conflict
from kodybot.todas.terms import TOPICS, Claim

MOST_SENTENCES = 80

_INSTRUCTIONS = (
    "The sentences come from one web shop's pages, and concern its return period, shipping cost, "
    "free-shipping limit and delivery time. List the pairs that cannot both be true for the same "
    "customer and order. Different countries, shipping methods, products or rights do not "
    "contradict each other, and neither do a statutory period and a longer voluntary one. "
    "Give each pair by the numbers of its sentences. If in doubt, leave the pair out."
)


class _Pair(BaseModel):
    first: int
    second: int


class _Verdict(BaseModel):
    contradictions: list[_Pair]


async def find_contradictions(audit: StoreAudit, rereads: bool = True) -> None:
    """A finding is resolved only once both pages that it quotes have been read again."""
    note = f"{audit.task.name} quoted"
    quoted: dict[str, list[str]] = dict(audit.notes.get(note, {}))
    for url in dict.fromkeys(url for urls in quoted.values() for url in urls):
        if rereads and url not in audit.statuses:
            await audit.page(url)
    conflicts = {
        topic: first_conflict([claim for claim in audit.claims if claim.topic == topic])
        for topic in TOPICS
    }
    verdicts = [(topic, topic, conflict) for topic, conflict in conflicts.items()]
    if (by_model := await _ask_model(audit)) is not None:
        verdicts += (
            (f"{topic}, by the model", topic, None if conflicts[topic] else by_model.get(topic))
            for topic in TOPICS
        )
    for about, topic, conflict in verdicts:
        if conflict or (audit.statuses and audit.has_read(quoted.get(about, ()))):
            audit.examine(Terms(audit.store.url, about, topic, conflict))
            quoted[about] = [claim.url for claim in conflict or ()]
    audit.notes[note] = {about: urls for about, urls in quoted.items() if urls}


async def _ask_model(audit: StoreAudit) -> dict[str, Pair] | None:
    """It answers with numbers, so a finding can quote nothing but the store's own sentences."""
    if not model.is_configured():
        return None
    by_sentence: dict[str, Claim] = {}
    for claim in audit.claims:
        by_sentence.setdefault(claim.sentence, claim)
    claims = dict(enumerate(list(by_sentence.values())[:MOST_SENTENCES], 1))
    if len(claims) < 2:
        return {}
    sentences = [{"number": number, "text": claim.sentence} for number, claim in claims.items()]
    try:
        verdict = await model.ask(_INSTRUCTIONS, {"sentences": sentences}, _Verdict)
    except model.NoModel as error:
        audit.task.logger.warning("Rules alone compared %s: %s.", audit.store.url, error.reason)
        return None
    return {
        claims[pair.first].topic: (claims[pair.first], claims[pair.second])
        for pair in verdict.contradictions
        if pair.first != pair.second and {pair.first, pair.second} <= claims.keys()
    }
