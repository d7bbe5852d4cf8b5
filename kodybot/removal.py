"""Carries out an owner's opt-out, behind `scrapy block` and `scrapy notices`."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection, select

from kodybot.bots import BOTS
from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.output.terminal import count, json_line, plain
from kodybot.storage import blocks
from kodybot.storage.blocks import FAMILIES, Block, Blocks, family_of
from kodybot.storage.database import Database
from kodybot.storage.purge import Purge
from kodybot.storage.tables.codai import frontier
from kodybot.storage.tables.core import ledger, results
from kodybot.times import iso
from kodybot.web.addresses import path_of, resolve, site_of
from kodybot.web.spellings import page_key

# A running crawl learns of a block within `MAX_AGE`, and then commits what it had let through.
_SETTLE_SECONDS = blocks.MAX_AGE + 1
_RECENT_SECONDS = 120
_REDIRECTS_TO = "it redirects to "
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
        added = [*asked, *_redirect_targets(connection, asked)]
    with state.writing() as tx:
        blocks.add(tx, added)
        may_be_running = any(
            _last_asked(tx.connection, each.site) > tx.now - _RECENT_SECONDS for each in added
        )
    if may_be_running:
        time.sleep(_SETTLE_SECONDS)
    purge = Purge(config, state, asked[0].bot, added)
    removed = purge.run()
    # Even if nothing was found: an earlier deletion may have left text behind.
    purge.scrub()
    return added, removed


def lift(state: Database, asked: list[Block]) -> tuple[list[Block], str]:
    """The blocks that were lifted, and what to tell the operator."""
    lifted = []
    with state.writing() as tx:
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
    remarks = [f"{block.via} redirects to it" if block.via else "", plain(block.note)]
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
    if any(not each.whole_site and path_of(each.url) == "/" for each in added):
        lines.append("That is the front page alone. --site blocks the whole site.")
    return "\n".join(lines)


def _last_asked(connection: Connection, site: str) -> float:
    newest = select(ledger.c.at).filter_by(site=site).order_by(ledger.c.id.desc()).limit(1)
    return connection.execute(newest).scalar() or 0


def _redirect_targets(connection: Connection, asked: list[Block]) -> Iterator[Block]:
    """A page is stored under the address that it ends at, so that one is blocked with it.

    Not on another site, which has another owner, nor the front page, where deleted pages lead.
    """
    seen = {each.page for each in asked}
    redirects: dict[str, dict[str, str]] = {}
    for origin in asked:
        if origin.whole_site:
            continue
        if origin.site not in redirects:
            redirects[origin.site] = _redirects(connection, origin.bot, origin.site)
        page = origin.page
        while (url := redirects[origin.site].get(page)) and (page := page_key(url)) not in seen:
            if site_of(url) != origin.site or path_of(url) == "/":
                break
            seen.add(page)
            yield replace(origin, page=page, url=url, via=origin.page)


def _redirects(connection: Connection, family: str, site: str) -> dict[str, str]:
    """Where the site's pages led when the family last read them, by page key."""
    stored = select(results.c.url, results.c.item["final_url"].as_string()).where(
        results.c.site == site, results.c.task.startswith(family)
    )
    pairs = [(url, target) for url, target in connection.execute(stored)]
    if family == "codai":
        crawled = select(frontier.c.url, frontier.c.reason).where(
            frontier.c.site == site, frontier.c.reason.startswith(_REDIRECTS_TO)
        )
        pairs += [
            (url, reason.removeprefix(_REDIRECTS_TO).partition(", ")[0])
            for url, reason in connection.execute(crawled)
        ]
    targets = ((page_key(url), resolve(target, url)) for url, target in pairs)
    return {page: target for page, target in targets if target and page_key(target) != page}
