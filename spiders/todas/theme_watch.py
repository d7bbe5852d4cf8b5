from collections.abc import AsyncIterator

from kodybot.checks.catalogue import Report
from kodybot.checks.platforms import ThemeInUse, theme_behind
from kodybot.items.base import Item
from kodybot.items.findings import Finding
from kodybot.items.watch import ThemeRelease, ThemeUser
from kodybot.policy import TODAS
from kodybot.schedule import Schedule
from kodybot.tasks.findings import settle
from kodybot.watch.themes import ThemeTask, is_behind


class ThemeWatch(ThemeTask):
    """Looks up each theme in use in Shopify's theme store, and says which stores are behind."""

    name = "todas_theme_watch"
    policy = TODAS.but(word="Temabutiken", keeps=(ThemeRelease, Finding))
    schedule = Schedule(hours=(5,), minute=10, needs="store")

    async def visit(self, url: str) -> AsyncIterator[Item]:
        release = await self.tonights_release(url)
        latest, users = release["version"], []
        for store, theme in self.users_of(url).items():
            users.append(
                ThemeUser(store, theme.version, behind := is_behind(theme.version, latest))
            )
            report = Report((theme_behind,))
            report.examine(ThemeInUse(store, theme.name, theme.version, latest, behind))
            for finding in await settle(self, store, report):
                yield finding
        facts = ("name", "version", "released", "notes", "previous_version")
        yield ThemeRelease(url=url, stores=users, **{name: release[name] for name in facts})
