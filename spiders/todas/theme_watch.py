import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from unicodedata import normalize

from kodybot.config import service_address
from kodybot.errors import Unread
from kodybot.items.base import Item, Line, Reason, Skipped, Url, Word, kind
from kodybot.items.findings import Finding
from kodybot.items.limits import Max
from kodybot.parsing.document import Document
from kodybot.parsing.text import one_line, visible_copy
from kodybot.policy import TODAS
from kodybot.policy.schedule import Schedule
from kodybot.storage.locks import locked
from kodybot.storage.pauses import night_of
from kodybot.tasks.base import Task
from kodybot.tasks.checks import Report
from kodybot.tasks.clients import settle
from kodybot.todas import store_notes, watched
from kodybot.todas.checks.platforms import ThemeInUse, theme_behind
from kodybot.utils.terminal import count


@dataclass
class ThemeUser:
    url: Url
    version: Word
    behind: bool | None


@dataclass(kw_only=True)
class ThemeRelease(Item):
    kind: str = kind("theme")
    name: Line
    version: Word
    released: Word | None
    notes: Reason
    previous_version: Word | None
    """Set on the night when the version is new."""
    stores: Annotated[list[ThemeUser], Max(10_000)]

    def summary(self) -> str:
        new = f", new since {self.previous_version}" if self.previous_version else ""
        behind = sum(bool(store.behind) for store in self.stores)
        stores = count(len(self.stores), "store")
        return f"{self.name} {self.version}{new} · {behind} of {stores} behind"


_VERSION = re.compile(r"Version:? v?(\d{1,6}(?:\.\d{1,6}){0,3})\b").search
_DATE = re.compile(r"[A-Z][a-z]{2,8} \d{1,2}, \d{4}").search
_SLUG = re.compile(r"/themes/([^/?]+)").search


class ThemeWatch(Task):
    """Looks up each theme in use in Shopify's theme store, and says which stores are behind."""

    name = "todas_theme_watch"
    policy = TODAS.but(word="Temabutiken", keeps=(ThemeRelease, Finding))
    schedule = Schedule(hours=(5,), minute=10, needs="store")

    async def visit(self, url: str) -> AsyncIterator[Item]:
        try:
            release = await self.tonights_release(url)
        except Unread as unread:
            themes = self.users_of(url)
            for store in (store for store, theme in themes.items() if not theme.theme_store_id):
                reason = f"its theme {themes[store].name} was not found in the theme store"
                yield Skipped(url=store, reason=f"{reason}: {unread.reason}")
            if not themes or any(theme.theme_store_id for theme in themes.values()):
                raise
            return
        latest, users = release["version"], []
        for store, theme in self.users_of(url).items():
            users.append(
                ThemeUser(store, theme.version, behind := is_behind(theme.version, latest))
            )
            report = Report((theme_behind,))
            report.examine(ThemeInUse(store, theme.name, theme.version, latest, behind))
            await settle(self, store, report)
        facts = ("name", "version", "released", "notes", "previous_version")
        item = ThemeRelease(url=url, stores=users, **{name: release[name] for name in facts})
        await self.keep_with(watched.save, (self._key(url), release | {"told": latest}), [item])

    def prepare(self) -> None:
        self._theme_store = service_address("SHOPIFY_THEME_STORE_URL", "https://themes.shopify.com")
        with self.runtime.state.database.reading() as connection:
            themes = store_notes.themes(connection)
        self._users: dict[str, dict[str, store_notes.Theme]] = {}
        for store in self.registry("store"):
            is_watched = store.status != "off" and not store.trial_is_over(self.runtime.now())
            if is_watched and (theme := themes.get(store.url)):
                # An uploaded copy has no id in the theme store, but keeps its name and version.
                is_known = theme.theme_store_id or theme.version
                self._users.setdefault(slug_of(theme.name) if is_known else "", {})[store.url] = (
                    theme
                )
        super().prepare()

    async def run(self) -> None:
        if self.is_scheduled_job:
            reason = "its theme has no name and version to look up in the theme store"
            await self.skip_all(list(self._users.get("", ())), reason)
        await super().run()

    def registered(self) -> list[str]:
        return [f"{self._theme_store}/themes/{slug}" for slug in self._users if slug]

    def users_of(self, url: str) -> dict[str, store_notes.Theme]:
        return self._users.get(slug, {}) if (slug := _slug_in(url)) else {}

    def _key(self, url: str) -> watched.Key:
        found = _SLUG(url)
        return watched.Key(self.name, url[: found.end()] if found else url)

    async def tonights_release(self, url: str) -> watched.Notes:
        """From the theme store once a night, whatever it answers, and from the notes after that."""
        state, night = self.runtime.state, night_of(self.runtime.now())
        key = self._key(url)
        async with locked(state, f"{self.name} {key.url}"):
            notes = await state.run(watched.load, key)
            if notes.get("night") != night:
                await self.check_allowed(url)
                notes |= dict(night=night, failure="an earlier run tonight was stopped")
                await state.run(watched.save, (key, notes))
                try:
                    release = read_release(self.page_in(await self.fetch(url)))
                except Unread as unread:
                    await state.run(watched.save, (key, notes | {"failure": unread.reason}))
                    raise
                # A version is new until an item has told of it.
                last = notes.get("told", notes.get("version"))
                previous = None if last == release["version"] else last
                notes = release | dict(night=night, previous_version=previous, told=last)
                await state.run(watched.save, (key, notes))
        if failure := notes.get("failure"):
            raise Unread(f"it is asked once a night, and {failure}")
        return notes


def slug_of(name: str) -> str:
    letters = re.sub(r"[\u0300-\u036f'’]", "", normalize("NFKD", name.lower()))
    return "-".join(re.findall(r"[a-z0-9]+", letters))


def read_release(page: Document) -> watched.Notes:
    part = visible_copy(page).css_first("#ReleaseNotes") or page.tree.css_first("#ReleaseNotes")
    text = one_line(part)[:2000] if part else ""
    if not (version := _VERSION(text)):
        raise Unread("it shows no release notes with a version", 200)
    released, end = None, version.end()
    if date := _DATE(text, end, end + 60):
        end = date.end()
        with suppress(ValueError):
            month, rest = date[0].split(" ", 1)
            released = datetime.strptime(f"{month[:3]} {rest}", "%b %d, %Y").date().isoformat()
    name = _slug_in(page.url).replace("-", " ").title() or page.title
    return dict(
        name=name[:100], version=version[1], released=released, notes=text[end:].strip()[:500]
    )


def is_behind(version: str, latest: str) -> bool | None:
    """By number, so 15.10 is after 15.9. Unknown for a version that is not a number."""
    if not (found := re.match(r"v?(\d{1,6}(?:\.\d{1,6})*)", version)):
        return None
    ours, theirs = ([*map(int, each.split(".")), 0, 0, 0][:4] for each in (found[1], latest))
    return ours < theirs


def _slug_in(url: str) -> str:
    return found[1].lower() if (found := _SLUG(url)) else ""
