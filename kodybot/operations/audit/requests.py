"""The ledger against the policies.

It has millions of rows of a few kinds, so all that follows from a row's kind is worked out once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from sqlalchemy import Connection, bindparam, select

from kodybot.operations.audit import Breach
from kodybot.operations.audit.rows import Alike, Entry, Sites, in_order, ungroup
from kodybot.policy import ASSET_GAP, Busy, Policy, Robots, Role
from kodybot.policy.bots import FailedRobots
from kodybot.storage.blocks import Blocklist, listed
from kodybot.storage.ledger import NOT_APPLICABLE, ON_MANDATE, UNREADABLE
from kodybot.storage.tables.core import robots
from kodybot.tasks.loader import Tasks
from kodybot.web.responses import BUSY, REDIRECTS
from kodybot.web.robots import Rules
from kodybot.web.urls import origin_of, path_of, redact, site_of

Problems = list[tuple[str, str]]
_Policies = dict[tuple[str, ...], list[Policy]]

_COPY = select(robots).filter_by(origin=bindparam("origin"), token=bindparam("token"))

_DAY = 24 * 3600
_BLOCK_TAKES_HOLD = 5
_ROUNDING = 0.002
# A request is checked before it waits for its turn, and the file may be read again meanwhile.
_LONGEST_WAIT = 600
_GOES_ON = frozenset((*REDIRECTS, *BUSY))


def audit_ledger(
    connection: Connection,
    tasks: Tasks,
    blocks: Blocklist,
    complete_since: float,
    sites: Sites | None = None,
) -> list[Breach]:
    """`complete_since` is the moment before which rows may have been pruned."""
    policies, blocked = _by_request(tasks), {block.site for block in listed(connection)}
    kinds: dict[Alike, _Kind] = {}
    histories: dict[tuple[str, str], _History] = {}

    @cache
    def place_of(group: str) -> tuple[_Kind, _History]:
        site, alike = ungroup(group)
        if not (kind := kinds.get(alike)):
            kind = kinds[alike] = _Kind(alike, policies)
        if (key := (site, kind.token)) not in histories:
            own_blocks = blocks if site in blocked else None
            histories[key] = _History(connection, *key, complete_since, own_blocks)
        return kind, histories[key]

    e = Entry()
    for rows in in_order(connection, sites).partitions():
        for group, e.run, e.url, e.at, e.ended_at, e.gap, e.status, e.clock_step in rows:
            kind, history = place_of(group)
            history.take(kind, e)
    return [breach for key in sorted(histories) for breach in histories[key].breaches]


def _by_request(tasks: Tasks) -> _Policies:
    """The policies by what the ledger says of a request: its task, bot, word and role."""
    policies: _Policies = defaultdict(list)
    for name, task in tasks.items():
        for each in dict.fromkeys(task.declared_policies()):
            policies[name, each.bot.published.name, each.word or "", each.role.value].append(each)
    return policies


class _Kind:
    """What is the same for all requests that are `Alike`."""

    def __init__(self, alike: Alike, policies: _Policies) -> None:
        self.task, self.word, self.token = alike.task, alike.word, alike.token
        self.method, self.robots_rule = alike.method, alike.robots_rule
        self.question = f"{alike.method} {alike.word}"
        """With an address, what may be asked only so often."""
        self.is_sent = alike.role != "vendor"
        self.is_page, self.is_asset, self.is_robots = (
            alike.role == role.value for role in (Role.PAGE, Role.ASSET, Role.ROBOTS)
        )
        role = alike.role if self.is_sent else Role.PAGE.value
        fitting = policies.get((alike.task, alike.bot, alike.word, role), ())
        self.terms = [_Terms(each, alike) for each in fitting]
        declared = [(key[0], each) for key, some in policies.items() for each in some]
        # What no policy asks about is not kept.
        self.is_remembered = self.is_page and any(
            each.once_per and (each.word or "") == alike.word for _, each in declared
        )
        self.is_counted = any(
            task == alike.task and (each.max_requests_per_site or each.max_pages_per_site)
            for task, each in declared
        )


class _Terms:
    """What one policy asks of a kind of request."""

    def __init__(self, policy: Policy, alike: Alike) -> None:
        self.policy, rule = policy, alike.robots_rule
        self.of_identity = list(_identity(policy, alike)) if alike.role != "vendor" else []
        self.allows_any_path = alike.method != "POST" and policy.allows(alike.method, "/")
        self.forbids_rule = (
            ", Disallow:" in rule
            or (rule == NOT_APPLICABLE and policy.robots is not Robots.IGNORE)
            or (rule == ON_MANDATE and policy.robots is not Robots.OWNER)
            or (
                rule.startswith(UNREADABLE) and policy.bot.failed_robots is FailedRobots.CLOSES_SITE
            )
        )
        self.needs_robots = policy.robots is not Robots.IGNORE and rule != ON_MANDATE
        self.is_asset = policy.role is Role.ASSET
        self.gap = ASSET_GAP if self.is_asset and not policy.gap_covers_assets else policy.gap
        self.once_per = policy.once_per.total_seconds() if policy.once_per else 0
        self.leaves_busy_site = Busy.LEAVE_SITE in policy.when_busy


def _identity(policy: Policy, alike: Alike) -> Iterator[tuple[str, str]]:
    if f"{alike.token}/" not in alike.user_agent or alike.word not in alike.user_agent:
        yield "name", "its User-Agent does not name the bot and task"
    if policy.bot.signed and alike.signed != "1":
        yield "signature", "it was not signed"


class _History:
    """What one token has asked of one site so far."""

    def __init__(
        self,
        connection: Connection,
        site: str,
        token: str,
        complete_since: float,
        blocks: Blocklist | None,
    ) -> None:
        self.breaches: list[Breach] = []
        self._site, self._token = site, token
        self._connection, self._complete_since, self._blocks = connection, complete_since, blocks
        self._origin, self._prefix, self._is_on_site = "", "\0", False
        """Of the request in hand."""
        self._last: dict[bool, tuple[float, float, float]] = {}
        """The start, the end and the gap of the last asset, and of the last other request."""
        self._robots_reads: dict[str, list[float]] = {}
        self._copies: dict[str, tuple[float, Rules] | None] = {}
        self._asked: dict[str, dict[str, float]] = defaultdict(dict)
        self._unanswered: set[tuple[str, str, str]] = set()
        self._told_busy: dict[str, float] = {}
        self._requests: Counter[str] = Counter()
        self._pages: Counter[tuple[str, str]] = Counter()

    def take(self, kind: _Kind, entry: Entry) -> None:
        url = entry.url
        if not url.startswith(self._prefix):
            self._origin = origin_of(url)
            self._prefix = f"{self._origin}/"
            is_web = url.startswith(("http://", "https://"))
            self._is_on_site = is_web and site_of(url) == self._site
        # A request that had to wait for a missing certificate has two rows, and counts once.
        counts = not (self._unanswered and (entry.run, kind.method, url) in self._unanswered)
        fewest = None
        # The ledger does not say which of a task's like policies it was, so any will do.
        for terms in kind.terms:
            found = self._alone(kind, terms, entry)
            if terms.needs_robots:
                self._robots(kind, entry, found)
            if kind.is_sent:
                self._pace(terms, entry, found)
                if counts and (terms.once_per or kind.is_counted or self._told_busy):
                    self._limits(kind, terms, entry, found)
            if not found:
                break
            fewest = min(fewest or found, found, key=len)
        else:
            problems = fewest or [("policy", "the task declares no policy for this request")]
            self.breaches += (Breach(rule, kind.task, url, entry.at, why) for rule, why in problems)
        if kind.is_sent:
            self._add(kind, entry, counts)

    def _add(self, kind: _Kind, entry: Entry, counts: bool) -> None:
        ended_at = entry.ended_at or entry.at
        self._last[kind.is_asset] = entry.at, ended_at, entry.gap
        if not counts:
            self._unanswered.remove((entry.run, kind.method, entry.url))
        elif kind.is_counted:
            self._requests[entry.run] += 1
            self._pages[entry.run, kind.word] += _ends_a_page(kind, entry)
        if entry.status is None and entry.url.startswith("https:"):
            self._unanswered.add((entry.run, kind.method, entry.url))
        elif entry.status == 429:
            self._told_busy.setdefault(entry.run, ended_at)
        if kind.is_remembered:
            self._asked[kind.question][entry.url] = entry.at
        elif kind.is_robots:
            reads = self._robots_reads.get(self._origin, [])
            self._robots_reads[self._origin] = [*reads[-1:], entry.at]

    def _alone(self, kind: _Kind, terms: _Terms, entry: Entry) -> Problems:
        if not self._is_on_site:
            return [("address", "the address is not a web address on the site it was paced for")]
        policy, url, found = terms.policy, entry.url, terms.of_identity.copy()
        if not (terms.allows_any_path or policy.allows(kind.method, path_of(url))):
            found.append(("method", f"{kind.method} is not allowed there"))
        if redact(url) != url or ("?" in url and not policy.ledger_query):
            found.append(("ledger", "the ledger holds a token or a query that it may not"))
        block = self._blocks and self._blocks.find(policy.bot, url)
        if block and entry.at > block.added_at + _BLOCK_TAKES_HOLD:
            found.append(("block", f"it was sent although {block.reason}"))
        if terms.forbids_rule:
            detail = f"the policy does not allow it with robots.txt recorded as: {kind.robots_rule}"
            found.append(("robots", detail))
        return found

    def _robots(self, kind: _Kind, entry: Entry, found: Problems) -> None:
        reads = self._robots_reads.get(self._origin)
        if not reads or entry.at - reads[-1] > _DAY:
            if entry.at - _DAY > self._complete_since:
                found.append(("robots", "robots.txt was not asked for in the 24 hours before it"))
        elif (
            (len(reads) == 1 or entry.at - reads[-1] > _LONGEST_WAIT)
            and (copy := self._copy())
            and copy[0] <= reads[-1]
            and "REDACTED" not in entry.url
            and not kind.robots_rule.startswith(UNREADABLE)
            and (rule := copy[1].deciding_rule(entry.url))
            and not rule.allows
        ):
            found.append(("robots", f"the stored robots.txt closes it ({rule})"))

    def _pace(self, terms: _Terms, entry: Entry, found: Problems) -> None:
        if before := self._last.get(terms.is_asset):
            began, ended, gap = before
            # max() would take a tenth of the audit's time.
            gap = gap if gap > entry.gap else entry.gap
            gap = gap if gap > terms.gap else terms.gap
            kept = entry.at - (began if terms.is_asset else ended)
            if entry.clock_step:
                kept -= min(entry.clock_step, 0)
            # Only a clock that was set back makes a request earlier than the one before it.
            if kept < gap - _ROUNDING and entry.at >= began:
                detail = f"it came {kept:.3f} s after the request before, not {gap:g} s"
                found.append(("pace", detail))

    def _limits(self, kind: _Kind, terms: _Terms, entry: Entry, found: Problems) -> None:
        if (
            terms.once_per
            and (asked := self._asked[kind.question].get(entry.url))
            and entry.at - asked < terms.once_per
            and "REDACTED" not in entry.url
        ):
            found.append(("repeat", f"it was asked again within {terms.once_per // _DAY:g} days"))
        if (
            self._told_busy
            and terms.leaves_busy_site
            and entry.at > self._told_busy.get(entry.run, entry.at) + 0.1
        ):
            found.append(("busy", "the run went on after the site answered 429"))
        if not kind.is_counted:
            return
        if (most := terms.policy.max_requests_per_site) and self._requests[entry.run] >= most:
            found.append(("budget", f"the run made more than {most} requests to the site"))
        if (
            (most := terms.policy.max_pages_per_site)
            and _ends_a_page(kind, entry)
            and self._pages[entry.run, kind.word] >= most
        ):
            found.append(("budget", f"the run read more than {most} pages of the site"))

    def _copy(self) -> tuple[float, Rules] | None:
        if (origin := self._origin) not in self._copies:
            row = self._connection.execute(_COPY, dict(origin=origin, token=self._token)).first()
            self._copies[origin] = (row.fetched_at, Rules.from_json(row.rules)) if row else None
        return self._copies[origin]


def _ends_a_page(kind: _Kind, entry: Entry) -> bool:
    """Of a page's redirects and second tries, only the last request counts."""
    return kind.is_page and entry.status not in _GOES_ON
