"""Holds what AI services and Google say of a store against what it says itself."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kodybot.errors import WrongCall
from kodybot.items.base import Item
from kodybot.tasks import arguments
from kodybot.tasks.checks import Report
from kodybot.todas.ai_answers import AiAnswer, read_answers
from kodybot.todas.audit import AUDIT, StoreAudit, StoreAuditTask
from kodybot.todas.checks.statements import ServiceClaim, ai_answer_wrong, stand_of
from kodybot.todas.items import AiClaim, CitedSource, StoreClaim
from kodybot.todas.steps.pages import RETURNS_AND_SHIPPING, read_policies
from kodybot.todas.terms import MAIN_TOPICS, Claim, claims_in
from kodybot.web.responses import GONE, describe
from kodybot.web.urls import redact

AI_VISIBILITY = AUDIT.but(
    word="AI-synlighet",
    purpose="what the store says on returns and shipping",
    keeps=(*AUDIT.keeps, StoreClaim, AiClaim),
)


class Judged(NamedTuple):
    answer: AiAnswer
    claim: Claim | None
    """None if the answer has no figure to compare."""
    verdict: str
    own: Claim | None


class AiClaimsTask(StoreAuditTask):
    checks = (ai_answer_wrong,)
    why_not_rechecked = "that takes a run with the service's new answers (-a answers=FILE)"

    class Arguments(arguments.Arguments):
        answers: Path | None = None

    args: Arguments

    @cached_property
    def answers(self) -> list[AiAnswer]:
        return read_answers(self.args.answers) if self.args.answers else []

    def prepare(self) -> None:
        super().prepare()
        if self.answers and sum(map(len, self.queues.values())) != 1:
            raise WrongCall("The answers are about one store. Name it with -a url=ADDRESS.")

    async def look(self, audit: StoreAudit) -> None:
        await _read_terms(audit)
        if audit.unread:
            return
        conflicts: dict[tuple[str, str], tuple[Claim, Claim] | None] = {}
        for answer, claim, verdict, own in self.judged(audit):
            if claim and own and not conflicts.get(key := (answer.service, claim.topic)):
                conflicts[key] = (claim, own) if verdict == "wrong" else None
        for (service, topic), conflict in conflicts.items():
            audit.examine(ServiceClaim(audit.store.url, f"{service}: {topic}", service, conflict))

    def judged(self, audit: StoreAudit) -> Iterator[Judged]:
        """With a page unread, the store may well say it there, so nothing is called wrong."""
        own = _own_claims(audit)
        for answer in self.answers:
            claims = claims_in(answer.lines, audit.store.url, answer.question)
            for claim in claims:
                verdict, words = stand_of(claim, own)
                if verdict == "wrong" and audit.unread:
                    verdict = "unconfirmed"
                yield Judged(answer, claim, verdict, words)
            if not claims:
                yield Judged(answer, None, "unconfirmed", None)


async def read_for_ai_visibility(watch: StoreAudit) -> None:
    """As part of another task's visit. What did not open for that is not asked under this name."""
    if watch.has_read([watch.store.url]):
        audit = StoreAudit(watch.task, watch.store, {}, [])
        audit.policy, audit.report, audit.root = AI_VISIBILITY, Report(), watch.root
        audit.terms_reader = watch.terms_reader
        shut = {*watch.unread, *watch.failures}
        audit.unread = {url for url in shut if _may_hold_terms(watch, url)}
        await _read_terms(audit)
        watch.items += (*audit.items, *store_claims(audit))


async def _read_terms(audit: StoreAudit) -> None:
    audit.reads_terms = True
    await audit.page(audit.store.url, "home")
    await read_policies(audit, RETURNS_AND_SHIPPING)
    for url, status in audit.statuses.items():
        # A policy that is not published says nothing, which is an answer too.
        if status >= 400 and (status not in GONE or url == audit.store.url):
            audit.skip(url, f"it answered {describe(status)}", status)


def _may_hold_terms(audit: StoreAudit, url: str) -> bool:
    policies = (audit.at(f"/policies/{name}") for name in RETURNS_AND_SHIPPING)
    return url in policies or "/pages/" in url


def store_claims(audit: StoreAudit) -> Iterator[Item]:
    own = _own_claims(audit)
    # Where the store states a plain rule, its exceptions and the law's minimum would only mislead.
    ruled = {claim.topic for claim in own if not (claim.other_words or claim.is_statutory)}
    for claim in own:
        if claim.topic in ruled and (claim.other_words or claim.is_statutory):
            continue
        yield StoreClaim(url=claim.url, topic=claim.topic, value=claim.value, quote=claim.sentence)
    if not audit.unread and 200 in audit.statuses.values():
        for topic in (topic for topic in MAIN_TOPICS if all(claim.topic != topic for claim in own)):
            yield StoreClaim(url=audit.store.url, topic=topic, value=None, quote=None)


def ai_claim(audit: StoreAudit, judged: Judged) -> AiClaim:
    answer, claim, verdict, own = judged
    return AiClaim(
        url=audit.store.url,
        service=answer.service,
        question=answer.question,
        topic=claim.topic if claim else None,
        value=claim.value if claim else None,
        quote=claim.sentence if claim else " ".join(answer.lines),
        verdict=verdict,
        store_value=own.value if own else None,
        store_quote=own.sentence if own else None,
        sources=list(map(redact, answer.cited)),
    )


def cited_sources(audit: StoreAudit, claims: list[AiClaim]) -> Iterator[CitedSource]:
    """One item for each source and claim, with every service that cites it for that claim."""
    sources: dict[tuple[str, str | None, str | None], CitedSource] = {}
    for claim in claims:
        for url in claim.sources:
            source = CitedSource(
                url=url,
                store=audit.store.url,
                own=audit.owns(url),
                topic=claim.topic,
                value=claim.value,
                verdict=claim.verdict,
                store_value=claim.store_value,
                services=[],
            )
            services = sources.setdefault((url, claim.topic, claim.value), source).services
            if claim.service not in services:
                services.append(claim.service)
    yield from sorted(sources.values(), key=lambda source: source.verdict != "wrong")


def _own_claims(audit: StoreAudit) -> list[Claim]:
    """The policies' wording first, each figure once."""
    claims = sorted(audit.claims, key=lambda claim: claim.role == "policy")
    return list({claim.figure: claim for claim in claims}.values())
