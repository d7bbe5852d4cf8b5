"""One state for each client: findings that all tasks share, visits, and links with their places.

Dead links, adverts, pixels and the like were only results. They become findings here.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any

from alembic.operations import Operations
from sqlalchemy import Column, Connection, Double, Integer, MetaData, Table, Text, text

from kodybot.storage.tables.base import key, required
from kodybot.web.urls import origin_of, redact, site_of

_Row = dict[str, Any]

_LINK_LIFE = 6 * 86400
_OUTAGES = ("store-down", "store-frozen", "store-password", "certificate-invalid")
_ADDRESS_CHECKS = ("page-broken", "link-dead", "policy-missing", "ranking-page-lost")
_AI = "robots.txt shuts AI robots out"
_VISITS = {
    "store": "todas",
    "prospect": "todas",
    "destination": "kody",
    "pixel": "kody",
    "ai_access": "kody",
}
_TEXTS = {
    "link-dead": ("A link is dead.", "Correct or remove the link, or redirect its address."),
    "advert-unreachable": (
        "An advert's page cannot be reached.",
        "Pause the advert, or point it to a page that opens.",
    ),
    "pixel-silent": (
        "The pixel does not report visits to an advert's page.",
        "Install the pixel on the page, and let it call measure.",
    ),
    "ai-robots-shut-out": (
        "robots.txt shuts out AI robots that bring customers.",
        "Remove the rule from robots.txt, or mute this if it is meant.",
    ),
    "ranking-page-not-indexable": (
        "A page that ranks in Google cannot be indexed.",
        "Let the page open and be indexed, or redirect its address to the closest one.",
    ),
}


def upgrade(op: Operations) -> None:
    _change_tables(op)
    connection = op.get_bind()
    _share_findings(connection)
    latest = _latest_results(connection)
    answers, places = _links(connection, latest)
    opened = [*_dead_links(answers, places), *_other_findings(latest)]
    for name, rows in {
        "link_answers": list(answers.values()),
        "link_places": places,
        "findings": list({row["while_open"]: row for row in opened}.values()),
        "visits": _visits(latest, places),
    }.items():
        if rows:
            connection.execute(Table(name, MetaData(), autoload_with=connection).insert(), rows)


def _change_tables(op: Operations) -> None:
    for column in (
        Column("bot", Text, nullable=False, server_default="todas"),
        Column("cause", Text, nullable=False, server_default=""),
        Column("status", Integer),
        Column("while_open", Text),
    ):
        op.add_column("findings", column)
    op.drop_index("findings_by_subject", "findings")
    op.create_index("findings_by_subject", "findings", ["subject", "resolved_at"])
    op.create_index("findings_open", "findings", ["while_open"], unique=True)
    op.create_table(
        "visits",
        *map(key, ("subject", "task", "url")),
        *map(required, ("site", "bot", "run", "state", "reason", "failure")),
        required("at", Double),
        Column("read_at", Double),
    )
    op.create_table(
        "link_answers",
        key("url"),
        *map(required, ("site", "verdict")),
        Column("status", Integer),
        Column("location", Text),
        Column("reason", Text),
        required("checked_at", Double),
    )
    op.create_table(
        "link_places",
        key("digest"),
        *map(required, ("subject", "page", "url", "site")),
        required("seen_at", Double),
    )
    for table, columns in {
        "findings": ("site", "url"),
        "visits": ("site",),
        "link_places": ("subject", "page", "url"),
    }.items():
        for column_name in columns:
            op.create_index(f"{table}_by_{column_name}", table, [column_name])


def _digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:32]


def _cause(check: str, about: str, message: str) -> str:
    shared = "outage" if check in _OUTAGES else _AI if check == "robots-closes-ai" else ""
    return shared or f"{check} {about} {re.sub('[0-9]+', '', message)}"


def _share_findings(connection: Connection) -> None:
    """Of two tasks' open rows for one problem the older goes on, and the other is its past."""
    rows = connection.execute(text("SELECT * FROM findings ORDER BY first_seen, id")).mappings()
    changed, first = [], dict[str, _Row]()
    for row in map(dict, rows.all()):
        status = re.match(r"It answered ([45]\d\d)", row["evidence"])
        row["status"] = int(status[1]) if status and row["check"] in _ADDRESS_CHECKS else None
        row["cause"] = _cause(row["check"], row["about"], row["message"])
        name = _digest("todas", row["subject"], row["check"], row["url"], row["about"])
        if not row["resolved_at"]:
            if (older := first.setdefault(name, row)) is row:
                row["while_open"] = name
            else:
                older["last_seen"] = max(older["last_seen"], row["last_seen"])
                row["resolved_at"] = row["last_seen"] + 0.001
        changed.append(row)
    names = ("status", "cause", "while_open", "last_seen", "resolved_at")
    update = f"UPDATE findings SET {', '.join(f'{n} = :{n}' for n in names)} WHERE id = :id"
    if changed:
        connection.execute(text(update), changed)


def _latest_results(connection: Connection) -> list[_Row]:
    """Oldest first."""
    kinds = ", ".join(f"'{kind}'" for kind in (*_VISITS, "link", "skipped"))
    query = text(
        "SELECT task, kind, url, stored_at, CAST(item AS text) AS item FROM results "
        f"WHERE (kind IN ({kinds}) OR task = 'todas_ranking_pages') AND site <> '' "
        "AND task NOT LIKE 'codai%' ORDER BY stored_at"
    )
    rows = connection.execute(query).mappings()
    return [dict(row, item=json.loads(row["item"])) for row in rows]


def _subject(url: str) -> str:
    return f"{origin_of(url)}/"


def _links(connection: Connection, latest: list[_Row]) -> tuple[dict[str, _Row], list[_Row]]:
    cited = set(connection.scalars(text("SELECT site FROM sources")))
    answers, places, newest = {}, {}, {}
    for row in latest:
        if (row["task"], row["kind"]) != ("kody_link_check", "link"):
            continue
        url, item = row["url"], row["item"]
        answers[url] = {name: item[name] for name in ("verdict", "status", "location", "reason")}
        checked_at = datetime.fromisoformat(item["checked_at"]).timestamp()
        answers[url] |= dict(url=url, site=site_of(url), checked_at=checked_at)
        was_named = item["verdict"] == "dead" and site_of(url) not in cited
        for page in item["found_on"] or [""] * was_named:
            subject = _subject(page or url)
            newest[subject] = row["stored_at"]
            place = dict(subject=subject, page=page, url=url, site=site_of(subject))
            places[page, url] = dict(place, digest=_digest(page, url), seen_at=row["stored_at"])
    # A link that later reviews did not meet had been taken out.
    return answers, [p for p in places.values() if p["seen_at"] > newest[p["subject"]] - _LINK_LIFE]


def _finding(check: str, task: str, subject: str, url: str, reason: str, at: float) -> _Row:
    bot, url = task.partition("_")[0], redact(url)
    message, fix = _TEXTS[check]
    return dict(
        dict(bot=bot, task=task, subject=subject, site=site_of(subject), check=check, url=url),
        **dict(about="", severity="error", message=message, fix=fix, cause=url, status=None),
        evidence=f"{reason[:1].upper()}{reason[1:].rstrip('.')}.",
        first_seen=at,
        last_seen=at,
        while_open=_digest(bot, subject, check, url, ""),
    )


def _dead_links(answers: dict[str, _Row], places: list[_Row]) -> Iterator[_Row]:
    for place in places:
        if (answer := answers[place["url"]])["verdict"] == "dead":
            where = (place["subject"], place["url"], answer["reason"] or "", answer["checked_at"])
            yield _finding("link-dead", "kody_link_check", *where) | dict(status=answer["status"])


def _other_findings(latest: list[_Row]) -> Iterator[_Row]:
    for row in {(row["task"], row["kind"], row["url"]): row for row in latest}.values():
        url, item, shared = row["url"], row["item"], {}
        reason = item.get("reason") or ""
        if item.get("reachable") is False:
            check = "advert-unreachable"
        elif row["kind"] == "pixel" and item["state"] in ("silent", "not_installed"):
            check, shared = "pixel-silent", {"cause": f"pixel {redact(url)}"}
        elif item.get("indexable") is False:
            check = "ranking-page-not-indexable"
        elif row["kind"] == "ai_access" and item["advice"]:
            check, url, shared = "ai-robots-shut-out", f"{_subject(url)}robots.txt", {"cause": _AI}
            reason = " ".join(item["advice"])
        else:
            continue
        status = item["status"] if (item.get("status") or 0) in (404, 410) else None
        found = _finding(check, row["task"], _subject(url), url, reason, row["stored_at"])
        yield found | shared | dict(status=status)


def _visits(latest: list[_Row], places: list[_Row]) -> list[_Row]:
    visits: dict[tuple[str, str, str], _Row] = {}

    def note(task: str, url: str, at: float, doubt: str = "", run: str = "") -> None:
        place = subject, _, url = _subject(url), task, redact(url)
        read_at = visits.get(place, {}).get("read_at") if doubt else at
        visits[place] = dict(
            dict(subject=subject, task=task, url=url, site=site_of(url), run=run, reason=doubt),
            **dict(bot=task.partition("_")[0], state="unread" if doubt else "read"),
            failure="",
            at=at,
            read_at=read_at,
        )

    for place in sorted(places, key=lambda place: place["seen_at"]):
        note("kody_link_check", place["subject"], place["seen_at"])
    for row in latest:
        task, url, item = row["task"], row["url"], row["item"]
        if row["kind"] == "skipped":
            if (_subject(url), task, redact(url)) in visits:
                # No stored result is this visit's.
                note(task, url, row["stored_at"], item["reason"], run="skipped")
        elif row["kind"] != "link":
            is_unknown = item.get("reachable", True) is None or item.get("state") == "unknown"
            note(task, url, row["stored_at"], item["reason"] if is_unknown else "")
    return list(visits.values())
