"""Every address that the crawler knows, when each is due, and why it is not in the index.

An address that was never visited is due at the start of time, and ties go by id, which makes the
crawl breadth first. A process holds an address while it visits it, and must keep renewing the
hold, so a killed process gives its addresses back within `HOLD` seconds.
"""

from typing import Any, NamedTuple

from sqlalchemy import JSON, Connection, Executable, bindparam, exists, func, select

from kodybot.codai.failures import Streak
from kodybot.codai.intake import Found, add, frontier_of
from kodybot.storage.batcher import about
from kodybot.storage.database import Database
from kodybot.storage.pauses import LONGEST_WAIT
from kodybot.storage.tables.codai import backoffs, frontier, origins
from kodybot.storage.transaction import Transaction
from kodybot.web.urls import site_of
from kodybot.web.validators import Validators

__all__ = ["Found", "add"]

HOLD = 10

_c = frontier.c


class Entry(NamedTuple):
    """A row of the frontier, whose table says what each field means."""

    id: int
    url: str
    site: str
    is_sitemap: bool
    depth: int
    due_at: float
    held_until: float | None = None
    visited_at: float | None = None
    revisit_in: float | None = None
    failures: int = 0
    etag: str | None = None
    last_modified: str | None = None
    digest: int | None = None
    copy_of: str | None = None
    reason: str | None = None
    redirects_to: str | None = None
    failed_at: float | None = None
    failing_for: float | None = None

    @property
    def streak(self) -> Streak:
        return Streak(self.failed_at, self.failing_for)

    @property
    def conditions(self) -> dict[str, str]:
        return Validators(self.etag, self.last_modified).headers


class WorkRequest(NamedTuple):
    """Who asks for work on a site: a run that ends with what was due when it began."""

    site: str
    token: str
    due_by: float


class Report(NamedTuple):
    turn: WorkRequest
    visits: list[tuple[Entry, Entry]]
    """Each entry before and after."""
    found: list[Found]


class Finished(NamedTuple):
    more_due: bool
    over_budget: str | None
    """One of the addresses that the site had no room for."""


class Removal(NamedTuple):
    address: str
    reason: str
    redirects_to: str | None = None


class SiteRules(NamedTuple):
    site: str
    origin: str
    applied: str
    """Their fingerprint."""


_OUTCOME = Entry._fields[Entry._fields.index("due_at") :]
_ENTRIES = select(*(_c[name] for name in Entry._fields))
_IS_DUE = _c.due_at <= bindparam("due_by")
# The keys of a JSON object are the one list that both databases can select from.
_SITES = func.json_each(bindparam("sites", type_=JSON)).table_valued("key", name="sites")
_RESTING = exists().where(
    backoffs.c.site == _SITES.c.key,
    backoffs.c.token == bindparam("token"),
    backoffs.c.until > bindparam("horizon"),
)
_DUE = select(_c.id).where(_c.site == _SITES.c.key, _IS_DUE).correlate(_SITES)
_DUE = _DUE.order_by(_c.due_at, _c.id).limit(1)
_ANY_DUE = select(_SITES.c.key.label("site")).where(~_RESTING, _DUE.scalar_subquery().is_not(None))
# A hold that ends later than any can is from before the clock was set back.
_IS_HELD = _c.held_until.between(bindparam("now"), bindparam("latest"))
_FIRST_FREE = _DUE.where(_c.held_until.is_(None) | ~_IS_HELD).scalar_subquery()
_FREE = _ENTRIES.where(_c.id.in_(select(_FIRST_FREE).select_from(_SITES).where(~_RESTING)))
_BY_URL = _ENTRIES.where(_c.url.in_(bindparam("urls", expanding=True)))
_BY_DIGEST = select(_c.site, _c.digest, _c.url).where(
    _c.digest.in_(bindparam("digests", expanding=True))
)
# By address: SQLite gives a deleted row's id to the next one.
_UPDATE = frontier.update().where(_c.url == bindparam("address"))
# A process that stood still past its hold must not undo the visit that another has made since.
_FINISH = _UPDATE.where(func.coalesce(_c.visited_at, 0.0) == bindparam("last_visit"))
_RENEW = _UPDATE.where(_c.held_until.is_not(None))
_OUTDATE = _UPDATE.where(_c.digest != bindparam("now_has")).values(etag=None, last_modified=None)
_MEND = _UPDATE.where(_c.failed_at.is_not(None)).values(Streak()._asdict())
_FREE_COPIES = (
    frontier.update()
    .where(_c.copy_of == bindparam("original"))
    .values(due_at=0, etag=None, last_modified=None, copy_of=None)
)

_about_the_address = about(lambda url: frontier_of(site_of(url)))
_about_its_address = about(lambda each: frontier_of(site_of(each[0])))
_about_its_site = about(lambda each: frontier_of(each.site))


def some_addresses(connection: Connection) -> list[str]:
    return list(connection.execute(select(_c.url).order_by(_c.id).limit(100)).scalars())


def due_sites(tx: Transaction, times: list[float]) -> list[list[str]]:
    query = select(_c.site).where(_IS_DUE).distinct()
    return [tx.execute(query, {"due_by": due_by}).scalars().all() for due_by in times]


def has_due(tx: Transaction, turns: list[WorkRequest]) -> list[bool]:
    """Whether anything on the site is due, held or not."""
    found = _for_each(tx, _ANY_DUE, turns)
    return [turn in found for turn in turns]


@_about_its_site
def take_next(tx: Transaction, turns: list[WorkRequest]) -> list[Entry | None]:
    """Holds each site's first address that is due and free."""
    found = _for_each(tx, _FREE, turns)
    rows = [found.pop(turn, None) for turn in turns]
    _hold(tx, [row.url for row in rows if row])
    return [Entry(*row) if row else None for row in rows]


@about(lambda wanted: frontier_of(wanted[0].site))
def take(tx: Transaction, wanted: list[tuple[Found, float]]) -> list[Entry | None]:
    """Holds one address, known or not, if it is free and was due by the given time."""
    add(tx, [found for found, _ in wanted])
    known = look_up(tx, [url for found, _ in wanted for url in found.urls])
    entries: list[Entry | None] = []
    taken: set[str] = set()
    for entry, (_, due_by) in zip(known, wanted, strict=True):
        if (
            entry
            and entry.url not in taken
            and entry.due_at <= due_by
            and not 0 <= (entry.held_until or 0) - tx.now <= 2 * HOLD
        ):
            taken.add(entry.url)
            entries.append(entry)
        else:
            entries.append(None)
    _hold(tx, list(taken))
    return entries


def look_up(tx: Transaction, urls: list[str]) -> list[Entry | None]:
    known = {row.url: Entry(*row) for row in tx.execute(_BY_URL, {"urls": urls}).all()}
    return [known.get(url) for url in urls]


def indexed_with(tx: Transaction, wanted: list[tuple[str, int]]) -> list[list[str]]:
    """For each (site, digest), the site's indexed pages with that content."""
    rows = tx.execute(_BY_DIGEST, {"digests": [digest for _, digest in wanted]}).all()
    urls: dict[tuple[str, int], list[str]] = {}
    for site, digest, url in rows:
        urls.setdefault((site, digest), []).append(url)
    return [urls.get(key, []) for key in wanted]


@_about_the_address
def renew(tx: Transaction, urls: list[str]) -> None:
    tx.execute_many(_RENEW, [{"address": url, "held_until": tx.now + HOLD} for url in urls])


@_about_the_address
def give_back(tx: Transaction, urls: list[str]) -> None:
    tx.execute_many(_UPDATE, [{"address": url, "held_until": None} for url in urls])


@_about_the_address
def forget(tx: Transaction, urls: list[str]) -> None:
    tx.execute(frontier.delete().where(_c.url.in_(urls)))


@about(lambda report: frontier_of(report.turn.site, *(lot.site for lot in report.found)))
def finish(tx: Transaction, reports: list[Report]) -> list[Finished]:
    """Records each visit together with the addresses it found."""
    refused = iter(add(tx, [found for report in reports for found in report.found]))
    visits = [visit for report in reports for visit in report.visits]
    rows = [
        {name: getattr(after, name) for name in _OUTCOME}
        | {"address": after.url, "last_visit": before.visited_at or 0}
        for before, after in visits
    ]
    tx.execute_many(_FINISH, rows)
    _free_copies(
        tx,
        [new.url for old, new in visits if not new.digest or old.digest not in (None, new.digest)],
    )
    more = has_due(tx, [report.turn for report in reports])
    firsts = [max((next(refused) or "" for _ in each.found), default="") for each in reports]
    return [Finished(due, first or None) for due, first in zip(more, firsts, strict=True)]


@_about_its_address
def note_removal(tx: Transaction, removals: list[Removal]) -> None:
    """Another task took these out of the index, so a 304 would not do."""
    cleared = {"etag": None, "last_modified": None, "digest": None}
    tx.execute_many(_UPDATE, [each._asdict() | cleared for each in removals])
    _free_copies(tx, [each.address for each in removals])


@_about_its_address
def note_content(tx: Transaction, contents: list[tuple[str, int]]) -> None:
    """Another task indexed these (address, digest). A changed page may have new links."""
    tx.execute_many(_OUTDATE, [{"address": url, "now_has": digest} for url, digest in contents])


@_about_the_address
def note_failure(tx: Transaction, urls: list[str]) -> list[Streak]:
    """Another task's visit to these failed by the site's doing."""
    streaks = [(entry.streak if entry else Streak()).at(tx.now) for entry in look_up(tx, urls)]
    rows = [dict(each._asdict(), address=url) for url, each in zip(urls, streaks, strict=True)]
    tx.execute_many(_UPDATE, rows)
    return streaks


@_about_the_address
def note_answer(tx: Transaction, urls: list[str]) -> None:
    """Another task has read these."""
    tx.execute_many(_MEND, [{"address": url} for url in urls])


@_about_its_site
def rules_changed(tx: Transaction, batch: list[SiteRules]) -> list[bool]:
    """Whether other rules were last applied to the origin. Its first need no applying."""
    query = select(origins.c.origin, origins.c.applied)
    applied = dict(tx.execute(query.where(origins.c.origin.in_([r.origin for r in batch]))).all())
    note_applied(tx, [rules for rules in batch if not applied.get(rules.origin)])
    return [applied.get(rules.origin) not in (None, rules.applied) for rules in batch]


@_about_its_site
def note_applied(tx: Transaction, batch: list[SiteRules]) -> None:
    tx.upsert(origins, [rules._asdict() for rules in batch])


def indexed_at(database: Database, site: str, origin: str) -> list[str]:
    with database.reading() as connection:
        urls = connection.scalars(select(_c.url).where(_c.site == site, _c.digest.is_not(None)))
        return [url for url in urls if url.startswith(f"{origin}/")]


@_about_the_address
def make_due(tx: Transaction, urls: list[str]) -> None:
    tx.execute_many(_UPDATE, [{"address": url, "due_at": 0} for url in urls])


def _for_each(
    tx: Transaction, query: Executable, turns: list[WorkRequest]
) -> dict[WorkRequest, Any]:
    """The row of each site that has one, in one statement for each run."""
    times = {"now": tx.now, "latest": tx.now + 2 * HOLD, "horizon": tx.now + LONGEST_WAIT}
    found: dict[WorkRequest, Any] = {}
    for token, due_by in {turn[1:] for turn in turns}:
        sites = {turn.site: 0 for turn in turns if turn[1:] == (token, due_by)}
        rows = tx.execute(query, dict(times, sites=sites, token=token, due_by=due_by)).all()
        found |= {WorkRequest(row.site, token, due_by): row for row in rows}
    return found


def _hold(tx: Transaction, urls: list[str]) -> None:
    tx.execute_many(_UPDATE, [{"address": url, "held_until": tx.now + HOLD} for url in urls])


def _free_copies(tx: Transaction, originals: list[str]) -> None:
    """A page that was kept out in favour of another gets a turn when that one fails or changes."""
    tx.execute_many(_FREE_COPIES, [{"original": url} for url in originals])
