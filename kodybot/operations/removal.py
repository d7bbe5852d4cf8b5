"""Carries out an owner's opt-out, behind `scrapy block` and `scrapy notices`."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import Connection, exists, select

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.operations.purge import Purge
from kodybot.policy.bots import BOTS
from kodybot.storage import blocks, results
from kodybot.storage.blocks import FAMILIES, Block, Blocks, family_of
from kodybot.storage.database import Database
from kodybot.storage.tables.codai import frontier
from kodybot.storage.tables.core import ledger, runs
from kodybot.utils.terminal import count, json_line, plain
from kodybot.utils.times import iso
from kodybot.web.canonical import page_key, without_tracking
from kodybot.web.urls import origin_of, resolve, site_of

# A running crawl learns of a block within `MAX_AGE`, and then commits what it had let through.
_SETTLE_SECONDS = blocks.MAX_AGE + 1
_RECENT_SECONDS, _RECENT_ROWS = 120, 5000
_NOUNS = {
    "pages": "indexed page",
    "frontier": "known link",
    "results": "result",
    "images": "image",
    "findings": "finding",
}


def family_named(config: Config, typed: str | None) -> str:
    names = {family: family for family in FAMILIES}
    for bot in BOTS:
        for name in (bot.published.name, config.identity(bot).name):
            names.setdefault(name.lower(), family_of(bot))
    if not typed or typed.lower() not in names:
        raise WrongCall("Say which bot: --bot kody, codai or todas.")
    return names[typed.lower()]


def block(config: Config, state: Database, asked: list[Block]) -> tuple[list[Block], Counter[str]]:
    """Adds blocks for one family. Returns them, with any they bring along, and what was removed."""
    with state.reading() as connection:
        added = with_other_addresses(connection, asked)
    with state.writing("blocks") as tx:
        blocks.add(tx, added)
        sites = {each.site for each in added}
        may_be_running = any(_may_be_visited(tx.connection, site, tx.now) for site in sites)
    if may_be_running:
        time.sleep(_SETTLE_SECONDS)
    purge = Purge(config, state, asked[0].bot, added)
    removed = purge.run()
    # Even if nothing was found: an earlier deletion may have left text behind.
    purge.scrub()
    return added, removed


def with_other_addresses(connection: Connection, asked: list[Block]) -> list[Block]:
    return [*asked, *_other_addresses(connection, asked)]


def lift(state: Database, asked: list[Block]) -> tuple[list[Block], str]:
    """The blocks that were lifted, and what to tell the operator."""
    lifted = []
    with state.writing("blocks") as tx:
        for each in asked:
            if not (found := blocks.lift(tx, each)):
                raise WrongCall(
                    f"There is no block on {describe(each)}. `scrapy block --list` shows them; "
                    "a whole site's is lifted with --site."
                )
            lifted += found
        left = Blocks(blocks.listed(tx.connection))
    lines = [f"Lifted the block on {describe(each)}." for each in lifted]
    still = dict.fromkeys(filter(None, (left.find(each.bot, each.url) for each in asked)))
    return lifted, "\n".join([*lines, *(f"Still blocked: {describe(each)}." for each in still)])


def describe(block: Block) -> str:
    what = f"all of {block.site}" if block.whole_site else f"the page {block.url}"
    remarks = [f"the same page as {block.via}" if block.via else "", plain(block.note)]
    return f"{what} for {block.bot}" + "".join(f" ({each})" for each in remarks if each)


def as_json(block: Block) -> str:
    scope = "site" if block.whole_site else "page"
    names = ("bot", "url", "site", "via", "note")
    record = {name: getattr(block, name) for name in names}
    return json_line({**record, "scope": scope, "added_at": iso(block.added_at)})


def report(added: list[Block], removed: Counter[str]) -> str:
    nouns: Counter[str] = Counter()
    for table, number in removed.items():
        nouns[_NOUNS.get(table, "other record")] += number
    amounts = ", ".join(count(number, noun) for noun, number in nouns.items())
    lines = [f"Blocked {describe(each)}." for each in added]
    lines.append(f"Removed {amounts}." if amounts else "Nothing was stored from there.")
    if any(not each.whole_site and is_front_page(each.url) for each in added):
        lines.append("That is the front page alone. --site blocks the whole site.")
    return "\n".join(lines)


def is_front_page(url: str) -> bool:
    return without_tracking(url) == f"{origin_of(url)}/"


def _may_be_visited(connection: Connection, site: str, now: float) -> bool:
    """Whether it was lately asked by a run that is not known to have ended."""
    asked = select(ledger.c.at, ledger.c.run).filter_by(site=site).order_by(ledger.c.id.desc())
    last = asked.limit(_RECENT_ROWS).subquery().c
    has_ended = exists().where(runs.c.run == last.run, runs.c.ended_at.is_not(None))
    return bool(
        connection.scalar(select(exists().where(last.at > now - _RECENT_SECONDS, ~has_ended)))
    )


def _other_addresses(connection: Connection, asked: list[Block]) -> Iterator[Block]:
    """Where a blocked page is stored in its place, and the copies that would take its place.

    Not on another site, which has another owner, nor the front page, where deleted pages lead.
    """
    seen = {each.page for each in asked}
    known = cache(partial(_aliases, connection))
    for origin in asked:
        if origin.whole_site:
            continue
        leads_to, copies = known(origin.bot, origin.site)
        others, page, passed = list(copies.get(origin.page, ())), origin.page, {origin.page}
        while (url := leads_to.get(page)) and (page := page_key(url)) not in passed:
            passed.add(page)
            others.append(url)
        for url in others:
            page = page_key(url)
            if page not in seen and site_of(url) == origin.site and not is_front_page(url):
                seen.add(page)
                yield replace(origin, page=page, url=url, via=origin.page)


def _aliases(
    connection: Connection, family: str, site: str
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By page key: the address that each page led to when last read, and each page's copies."""
    latest = results.LATEST.c
    stored = select(latest.url, latest.final_url).where(
        latest.site == site, latest.final_site == site, latest.task.startswith(family)
    )
    pairs = [(url, target) for url, target in connection.execute(stored.order_by(latest.id))]
    copies: dict[str, list[str]] = {}
    if family == "codai":
        c = frontier.c
        crawled = select(c.url, c.copy_of, c.redirects_to).where(
            c.site == site, c.copy_of.is_not(None) | c.redirects_to.is_not(None)
        )
        for url, original, target in connection.execute(crawled):
            pairs.append((url, original or target))
            if original:
                copies.setdefault(page_key(original), []).append(url)
    targets = ((page_key(url), resolve(target, "")) for url, target in pairs)
    return {page: to for page, to in targets if to and page_key(to) != page}, copies
