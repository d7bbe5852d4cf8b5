"""The ledger against the policies."""

from collections import Counter, defaultdict, namedtuple
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, select

from kodybot.operations.audit import Breach
from kodybot.policy import ASSET_GAP, Busy, Policy, Robots, Role
from kodybot.policy.bots import FailedRobots
from kodybot.storage.blocks import Blocklist
from kodybot.storage.ledger import NOT_APPLICABLE, ON_MANDATE, UNREADABLE
from kodybot.storage.tables.core import ledger, robots
from kodybot.tasks.loader import Tasks
from kodybot.web.responses import BUSY, REDIRECTS
from kodybot.web.robots import Rules
from kodybot.web.urls import origin_of, path_of, redact, site_of

Entry = Any
# Its fields are read many times faster than a row's.
_entry = namedtuple("_entry", ledger.c.keys())._make  # type: ignore[attr-defined]
Problems = Iterator[tuple[str, str]]

_DAY = 24 * 3600
_BLOCK_TAKES_HOLD = 5
_ROUNDING = 0.002
# A request is checked before it waits for its turn, and the file may be read again meanwhile.
_LONGEST_WAIT = 600


def audit_ledger(
    connection: Connection, tasks: Tasks, blocks: Blocklist, complete_since: float
) -> Iterator[Breach]:
    """`complete_since` is the moment before which rows may have been pruned."""
    query = select(ledger).order_by(ledger.c.site, ledger.c.token, ledger.c.id)
    rows: Iterator[Entry] = map(_entry, connection.execute(query.execution_options(yield_per=2000)))
    policies = _by_request(tasks)
    for _, entries in groupby(rows, lambda row: (row.site, row.token)):
        history = _History(connection, complete_since)
        for entry in entries:
            role = Role.PAGE.value if entry.role == "vendor" else entry.role
            if not (fitting := policies.get((entry.task, entry.bot, entry.word, role))):
                problems = [("policy", "the task declares no policy for this request")]
            else:
                # The ledger does not say which of a task's like policies it was, so any will do.
                problems = min(
                    (
                        [*_alone(each, entry, blocks), *history.check(each, entry)]
                        for each in fitting
                    ),
                    key=len,
                )
            history.add(entry)
            for rule, detail in problems:
                yield Breach(rule, entry.task, entry.url, entry.at, detail)


def _by_request(tasks: Tasks) -> dict[tuple[str | None, ...], list[Policy]]:
    """The policies by what the ledger says of a request: its task, bot, word and role."""
    policies: dict[tuple[str | None, ...], list[Policy]] = defaultdict(list)
    for name, task in tasks.items():
        for each in dict.fromkeys(task.declared_policies()):
            policies[name, each.bot.published.name, each.word, each.role.value].append(each)
    return policies


def _alone(policy: Policy, entry: Entry, blocks: Blocklist) -> Problems:
    if not entry.url.startswith(("http://", "https://")) or site_of(entry.url) != entry.site:
        yield "address", "the address is not a web address on the site it was paced for"
        return
    if entry.role != "vendor":
        if f"{entry.token}/" not in entry.user_agent or (entry.word or "") not in entry.user_agent:
            yield "name", "its User-Agent does not name the bot and task"
        if policy.bot.signed and not entry.signed:
            yield "signature", "it was not signed"
    if not policy.allows(entry.method, path_of(entry.url)):
        yield "method", f"{entry.method} is not allowed there"
    if redact(entry.url) != entry.url or ("?" in entry.url and not policy.ledger_query):
        yield "ledger", "the ledger holds a token or a query that it may not"
    if (
        block := blocks.find(policy.bot, entry.url)
    ) and entry.at > block.added_at + _BLOCK_TAKES_HOLD:
        yield "block", f"it was sent although {block.reason}"
    rule = entry.robots_rule
    if (
        ", Disallow:" in rule
        or (rule == NOT_APPLICABLE and policy.robots is not Robots.IGNORE)
        or (rule == ON_MANDATE and policy.robots is not Robots.OWNER)
        or (rule.startswith(UNREADABLE) and policy.bot.failed_robots is FailedRobots.CLOSES_SITE)
    ):
        yield "robots", f"the policy does not allow it with robots.txt recorded as: {rule}"


class _History:
    """What one token has asked of one site so far."""

    def __init__(self, connection: Connection, complete_since: float) -> None:
        self._connection, self._complete_since = connection, complete_since
        self._last: dict[bool, Entry] = {}
        self._robots_reads: dict[str, list[float]] = {}
        self._copies: dict[str, tuple[float, Rules] | None] = {}
        self._asked: dict[tuple[str, str, str], float] = {}
        self._unanswered: set[tuple[str, str, str]] = set()
        self._told_busy: dict[str, float] = {}
        self._requests: Counter[str] = Counter()
        self._pages: Counter[tuple[str, str]] = Counter()

    def add(self, entry: Entry) -> None:
        if entry.role == "vendor":
            return
        self._last[entry.role == Role.ASSET.value] = entry
        if not self._follows_handshake(entry):
            self._requests[entry.run] += 1
            self._pages[entry.run, entry.word] += _ends_a_page(entry)
        self._unanswered.discard(key := (entry.run, entry.method, entry.url))
        if entry.status is None and entry.url.startswith("https:"):
            self._unanswered.add(key)
        if entry.role == Role.PAGE.value:
            self._asked[entry.word, entry.method, entry.url] = entry.at
        elif entry.role == Role.ROBOTS.value:
            reads = self._robots_reads.get(origin := origin_of(entry.url), [])
            self._robots_reads[origin] = [*reads[-1:], entry.at]
        if entry.status == 429:
            self._told_busy.setdefault(entry.run, entry.ended_at)

    def check(self, policy: Policy, entry: Entry) -> Problems:
        if policy.robots is not Robots.IGNORE and entry.robots_rule != ON_MANDATE:
            yield from self._robots(entry)
        if entry.role == "vendor":
            return
        yield from self._pace(policy, entry)
        if self._follows_handshake(entry):
            return
        asked = self._asked.get((entry.word, entry.method, entry.url))
        is_told_apart = "REDACTED" not in entry.url
        if (
            policy.once_per
            and asked
            and is_told_apart
            and entry.at - asked < policy.once_per.total_seconds()
        ):
            yield "repeat", f"it was asked again within {policy.once_per.days} days"
        if (
            Busy.LEAVE_SITE in policy.when_busy
            and entry.at > self._told_busy.get(entry.run, entry.at) + 0.1
        ):
            yield "busy", "the run went on after the site answered 429"
        if (most := policy.max_requests_per_site) and self._requests[entry.run] >= most:
            yield "budget", f"the run made more than {most} requests to the site"
        if (
            (most := policy.max_pages_per_site)
            and _ends_a_page(entry)
            and self._pages[entry.run, entry.word] >= most
        ):
            yield "budget", f"the run read more than {most} pages of the site"

    def _follows_handshake(self, entry: Entry) -> bool:
        """A request that had to wait for a missing certificate has two rows, and counts once."""
        return (entry.run, entry.method, entry.url) in self._unanswered

    def _pace(self, policy: Policy, entry: Entry) -> Problems:
        is_asset = policy.role is Role.ASSET
        gap = ASSET_GAP if is_asset and not policy.gap_covers_assets else policy.gap
        if before := self._last.get(is_asset):
            gap = max(gap, entry.gap, before.gap)
            kept = entry.at - (before.at if is_asset else before.ended_at or before.at)
            kept -= min(entry.clock_step or 0, 0)
            # Only a clock that was set back makes a request earlier than the one before it.
            if kept < gap - _ROUNDING and entry.at >= before.at:
                yield "pace", f"it came {kept:.3f} s after the request before, not {gap:g} s"

    def _robots(self, entry: Entry) -> Problems:
        origin = origin_of(entry.url)
        reads = self._robots_reads.get(origin, [])
        if not reads or entry.at - reads[-1] > _DAY:
            if entry.at - _DAY > self._complete_since:
                yield "robots", "robots.txt was not asked for in the 24 hours before it"
        elif (
            len(reads) == 1 or entry.at - reads[-1] > _LONGEST_WAIT
        ) and "REDACTED" not in entry.url:
            copy = self._copy(origin, entry.token)
            is_current = (
                copy and copy[0] <= reads[-1] and not entry.robots_rule.startswith(UNREADABLE)
            )
            if (
                copy
                and is_current
                and (rule := copy[1].deciding_rule(entry.url))
                and not rule.allows
            ):
                yield "robots", f"the stored robots.txt closes it ({rule})"

    def _copy(self, origin: str, token: str) -> tuple[float, Rules] | None:
        if origin not in self._copies:
            row = self._connection.execute(
                select(robots).filter_by(origin=origin, token=token)
            ).first()
            self._copies[origin] = (row.fetched_at, Rules.from_json(row.rules)) if row else None
        return self._copies[origin]


def _ends_a_page(entry: Entry) -> bool:
    """Of a page's redirects and second tries, only the last request counts."""
    return entry.role == Role.PAGE.value and entry.status not in (*REDIRECTS, *BUSY)
