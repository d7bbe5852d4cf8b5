"""Compares the pages already read with each other, and with earlier visits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from kodybot.parsing.shop_page import role_of
from kodybot.todas import tags
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks import customers
from kodybot.todas.checks.across_pages import DUPLICATES, Field, Tag, Twins, tag_vanished
from kodybot.todas.snippets import NOTE, Snippet
from kodybot.todas.store_notes import digest
from kodybot.web.responses import GONE

MOST_REMEMBERED = 5000

_NOT_ITSELF = {c.id for c in (customers.page_empty, customers.page_redirects)}
_BY_THE_THEME = 3

Memory = dict[str, list[str]]
"""By the digest of an address, its snippet's digests. The last read come last."""


def find_duplicates(audit: StoreAudit) -> None:
    """Pages are read in rotation, so each counts as it was when it was last read."""
    read = {url: audit.snippets[url] for url in _healthy(audit)}
    memory = _remember(audit, read)
    addresses = {key: url for url in _addresses(audit) if (key := digest(url)) in memory}
    for place, (field, check) in enumerate(zip(get_args(Field), DUPLICATES, strict=True), 1):
        texts = {memory[digest(url)][place]: getattr(each, field) for url, each in read.items()}
        pages = defaultdict[str, dict[str, str]](dict)
        for key, url in sorted(addresses.items(), key=lambda each: (len(each[1]), each[1])):
            pages[memory[key][place]].setdefault(memory[key][0], url)
        groups = {text: [*urls.values()] for text, urls in pages.items() if text and len(urls) > 1}
        for text in groups.keys() & texts.keys():
            _examine_group(audit, field, texts[text], groups[text])
        flagged = {case.url for case in audit.earlier if case.check == check.id}
        for url in {*flagged, *read}.difference(*groups.values()):
            audit.report.close(url, [check])


def _examine_group(audit: StoreAudit, field: Field, text: str, urls: list[str]) -> None:
    for url in urls:
        audit.examine(Twins(url, field, text, [other for other in urls[:7] if other != url]))


def _remember(audit: StoreAudit, read: dict[str, Snippet]) -> Memory:
    tonight = {digest(url): snippet.digests for url, snippet in read.items()}
    gone = (url for url, status in audit.statuses.items() if status in GONE)
    stale = set(map(digest, (*audit.snippets, *gone)))
    mended = _mended_in_the_theme(audit, [*read.values()])
    memory = {
        key: ["" if each in mended else each for each in digests]
        for key, digests in audit.notes.get(NOTE, {}).items()
        if key not in stale
    }
    memory = dict([*(memory | tonight).items()][-MOST_REMEMBERED:])
    audit.notes[NOTE] = dict(memory)
    return memory


def _mended_in_the_theme(audit: StoreAudit, read: list[Snippet]) -> set[str]:
    """Texts that every page of a kind had, and none has now. The unread have lost them too."""
    shared: dict[str, list[str]] = dict(audit.notes.get("texts of the theme", {}))
    mended: set[str] = set()
    for role in {each.role for each in read}:
        pages = {each.page: each.digests[1:] for each in read if each.role == role}
        if len(pages) >= _BY_THE_THEME:
            counts = Counter(text for texts in pages.values() for text in set(texts) if text)
            mended.update(text for text in shared.get(role, ()) if text not in counts)
            shared[role] = sorted(text for text, n in counts.items() if n * 2 > len(pages))
    audit.notes["texts of the theme"] = shared
    return mended


def _addresses(audit: StoreAudit) -> Iterator[str]:
    """The pages that the store is known to have. One that it has retired is no twin."""
    listed = {*map(audit.product_url, audit.products.values()), *audit.snippets}
    listed.update(audit.links, *audit.listed.values())
    is_whole = {"product": audit.has_all_products, "collection": bool(audit.mapped)}
    listed.update(case.url for case in audit.earlier if not is_whole.get(role_of(case.url)))
    return (url for url in listed if not audit.task.runtime.blocks.find(audit.policy.bot, url))


def find_lost_tags(audit: StoreAudit) -> None:
    """Templates differ, so a tag counts where all pages of a kind had it, and none has it now."""
    # A store may give another country other tags.
    note = f"tags in {audit.market.own if audit.market.is_abroad else audit.market.shown}"
    known: dict[str, list[str]] = dict(audit.notes.get(note, {}))
    accepted = {case.about for case in audit.muted if case.check == tag_vanished.id}
    healthy = [url for url in _healthy(audit) if url in audit.tags]
    lost_on, judged, unsure = defaultdict[str, list[str]](list), set[str](), set[str]()
    for role in tags.TAGGED:
        before = set(known.get(role, ()))
        if not (urls := [url for url in healthy if audit.snippets[url].role == role]):
            unsure |= before
            continue
        judged |= before
        on_each = [audit.tags[url] for url in urls]
        on_any = frozenset[str]().union(*on_each)
        lost = tags.lost(before, on_any) - accepted
        for name in lost:
            lost_on[name] += urls
        known[role] = sorted(on_any.intersection(*on_each) | lost | (before & on_any))
    audit.notes[note] = known
    flagged = {case.about for case in audit.earlier if case.check == tag_vanished.id}
    for name in sorted({*lost_on, *(flagged & judged - unsure)}):
        audit.examine(Tag(audit.store.url, name, lost_on[name]))


def _healthy(audit: StoreAudit) -> list[str]:
    """The pages read, but for those that showed something else in their place."""
    others = {case.url for case in audit.report.found if case.check in _NOT_ITSELF}
    return [url for url in audit.snippets if url not in others and url not in audit.failures]
