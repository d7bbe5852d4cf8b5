from collections.abc import AsyncIterator

from kodybot.checks.catalogue import Report
from kodybot.checks.platforms import SourceHealth, source_failing
from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.items.findings import Finding
from kodybot.items.watch import AlertCheck, NewEntry, NewRelease, PageChange, WatchedSource
from kodybot.schedule import Schedule
from kodybot.storage import watched
from kodybot.storage.blocks import Blocked
from kodybot.tasks.findings import settle
from kodybot.watch.incidents import check_alert
from kodybot.watch.platforms import WATCH, PlatformTask, whole


class PlatformWatch(PlatformTask):
    """Reports the platforms' new feed entries, changed documentation and releases."""

    name = "todas_platform_watch"
    policy = WATCH.but(keeps=(WatchedSource, NewEntry, NewRelease, PageChange, AlertCheck, Finding))
    schedule = Schedule(hours=(6,), minute=40)

    async def visit(self, url: str) -> AsyncIterator[Item]:
        if self.alert:
            yield check_alert(url, whole(await self.fetch(url)).body, self.alert)
            return
        key, report = watched.Key(self.name, url), Report((source_failing,))
        before = await self.runtime.state.ask(watched.load, key)
        notes, health = before.get("read", {}), SourceHealth(url, 0)
        try:
            reading = await self.read(url, notes)
        except Blocked:
            raise
        except Unread as unread:
            health = SourceHealth(url, before.get("failures", 0) + 1, unread.reason)
            await self.skip(url, unread.reason, unread.status)
        else:
            outcome = "changed" if reading.news else "unchanged" if notes else "baseline"
            # News is kept before it is noted as seen, so a kill may repeat it but never loses it.
            for item in (*reading.news, WatchedSource(url=url, outcome=outcome)):
                await self.keep(item)
            notes = reading.notes
        await self.runtime.state.ask(
            watched.save, (key, dict(read=notes, failures=health.failures))
        )
        report.examine(health)
        for finding in await settle(self, url, report):
            yield finding
