"""What one review reads off a customer's pages."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product

from kodybot.errors import Excluded, Unread
from kodybot.items.links import MOST_PLACES, LinkAnswer
from kodybot.kody.page_links import Targets, anchors, linked_addresses, own_files
from kodybot.kody.pages import Read
from kodybot.utils.times import iso
from kodybot.web.responses import GONE

MOST_LINKS = 20_000

# A page is read through its redirects, so what it answers says nothing against "redirected".
_NEWS = {("alive", "dead"), *product(("dead", "unknown"), ("alive", "redirected"))}


class Review:
    def __init__(self, now: Callable[[], float]) -> None:
        self.links: dict[str, list[str]] = {}
        """By page. One that is gone or has moved has none."""
        self.places: dict[str, list[str]] = {}
        """Each link, and the pages that it stands on."""
        self.seen: dict[str, LinkAnswer] = {}
        """What the customer's own addresses answered when they were read as pages."""
        self._now, self._targets = now, dict[str, Targets]()

    def note_page(self, url: str, read: Read) -> None:
        page = read.page
        self._targets[url] = self._targets[page.url] = targets = Targets.of(page)
        self._saw(page.url, "alive", read.status)
        # A table of contents that works need not be kept.
        places = (
            anchor
            for anchor in anchors(page)
            if not (anchor.startswith(f"{page.url}#") and targets.have(anchor.partition("#")[2]))
        )
        links = list(dict.fromkeys((*linked_addresses(page), *own_files(page), *places)))
        self.links[page.url] = []
        for link in links[:MOST_LINKS]:
            if len(pages := self.places.setdefault(link, [])) < MOST_PLACES:
                pages.append(page.url)
                self.links[page.url].append(link)

    def note_unread(self, url: str, unread: Unread) -> None:
        if isinstance(unread, Excluded):
            # The link itself is then the finding, and not a place in its page.
            self.links[url], self._targets[url] = [], Targets(frozenset(), takes_any=True)
            if unread.status in GONE:
                self._saw(url, "dead", unread.status, reason=unread.reason)

    def note_move(self, url: str, target: str) -> None:
        self.links.setdefault(url, [])
        self._saw(url, "redirected", None, location=target)

    def corrections(self, stored: Iterable[LinkAnswer | None]) -> Iterator[LinkAnswer]:
        """What was seen, where the stored answer says otherwise: its week allows no new request."""
        for old in filter(None, stored):
            now = self.seen[old.url]
            if (old.verdict, now.verdict) in _NEWS:
                yield now

    def anchor_answers(self) -> Iterator[LinkAnswer]:
        """For the links to a place in a page that was read."""
        for link in self.places:
            url, _, fragment = link.partition("#")
            if fragment and (targets := self._targets.get(url)):
                has = targets.have(fragment)
                yield LinkAnswer(
                    url=link,
                    verdict="alive" if has else "dead",
                    status=200,
                    reason=None if has else "the page opens, but has no such place in it",
                    checked_at=iso(self._now()),
                )

    def _saw(self, url: str, verdict: str, status: int | None, **details: str) -> None:
        self.seen[url] = LinkAnswer(
            url=url,
            verdict=verdict,
            status=status,
            location=details.get("location"),
            reason=details.get("reason"),
            checked_at=iso(self._now()),
        )
