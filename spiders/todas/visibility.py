from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Reason, Word, kind
from kodybot.items.limits import Max
from kodybot.parsing.shop_page import ShopPage
from kodybot.policy.schedule import Schedule
from kodybot.todas.audit import AUDIT, StoreAudit, StoreAuditTask
from kodybot.todas.checks import pages, statements
from kodybot.todas.checks.statements import Changes
from kodybot.utils.loose_json import dig, text
from kodybot.utils.phrases import phrase


@dataclass
class Stated:
    name: Word
    value: Reason


@dataclass(kw_only=True)
class Visibility(Item):
    kind: str = kind("visibility")
    name: Line
    title: Line
    description: Reason
    organization: Annotated[list[Stated], Max(10)]
    social: Annotated[list[Stated], Max(10)]
    changed: Annotated[list[Word], Max(30)]
    """The names of what differs from the last visit."""

    def summary(self) -> str:
        changed = f"changed: {', '.join(self.changed)}" if self.changed else ""
        return " · ".join(filter(None, (self.name, self.description[:120], changed)))


_ORGANIZATION = ("name", "url", "logo", "description", "sameAs")
_SOCIAL = ("og:site_name", "og:title", "og:description", "og:image", "twitter:card")


class HomePageVisibility(StoreAuditTask):
    """Shows how a store's home page presents it to search and AI, and what has changed."""

    name = "todas_visibility"
    policy = AUDIT.but(word="Synlighet", keeps=(*AUDIT.keeps, Visibility))
    schedule = Schedule(hours=(6,), minute=10, day=1, needs="store")
    checks = (
        *(pages.page_broken, pages.noindex, pages.canonical_wrong, pages.structured_data_invalid),
        *(pages.title_missing, pages.title_long, pages.description_missing, pages.description_long),
        *(*pages.PRESENTATION, statements.presentation_changed),
    )

    async def look(self, audit: StoreAudit) -> None:
        if page := await audit.page(audit.store.url, "home"):
            audit.items.append(read_visibility(audit, page))


def read_visibility(audit: StoreAudit, page: ShopPage) -> Visibility:
    organization = {key: _words(dig(page.organization, key)) for key in _ORGANIZATION}
    social = {key: text(page.meta(key)) for key in _SOCIAL}
    basics = {
        phrase("name"): organization["name"] or social["og:site_name"] or text(page.title),
        phrase("title"): text(page.title),
        phrase("description"): text(page.description, 500),
    }
    now = (
        basics
        | {phrase(f"Organization {key}"): value for key, value in organization.items()}
        | social
    )
    before = audit.notes.get("presentation", now)
    changed = [name for name in now if _bare(now[name]) != _bare(before.get(name, ""))]
    said = [phrase(f"{key}: from “{before.get(key, '')}” to “{now[key]}”") for key in changed]
    audit.examine(Changes(page.url, said))
    audit.notes["presentation"] = now
    return Visibility(
        url=page.url,
        **basics,
        organization=[Stated(*pair) for pair in organization.items() if pair[1]],
        social=[Stated(*pair) for pair in social.items() if pair[1]],
        changed=changed,
    )


def _words(value: object) -> str:
    entries = value if isinstance(value, list) else [value]
    return text(" ".join(text(dig(entry, "url") or entry) for entry in entries[:10]))


def _bare(value: str) -> str:
    """Shopify gives an image a new `?v=` without the image being another."""
    return value.partition("?")[0] if value.startswith(("http", "//")) else value
