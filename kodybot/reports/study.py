"""The data study: totals over the stores, with the unknowns kept apart. It names no store."""

from collections import Counter
from typing import Any, NamedTuple

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.reports import stored
from kodybot.reports.rendering import render
from kodybot.storage.database import Database
from kodybot.web import ai_robots

MOST_PLATFORMS, MOST_ROBOTS = 8, 12

_SPELLINGS = {"woocommerce": "WooCommerce", "prestashop": "PrestaShop"}

QUESTIONS = {
    "ai_robots_allowed": ("Open to AI", "robots.txt shuts no known AI robot out."),
    "product_data": ("Product data", "A product page describes its product as structured data."),
    "sitemap": ("Sitemap", "A sitemap lists the store's pages."),
    "policies": ("Policies", "Terms for returns, shipping or purchase are published."),
    "llms_txt": ("llms.txt", "The file exists. Some platforms make it for every store."),
    "ucp": ("UCP", "It has a Universal Commerce Protocol profile."),
}


class Answers(NamedTuple):
    yes: int
    no: int
    unknown: int

    @classmethod
    def of(cls, stores: list[dict[str, Any]], indicator: str) -> "Answers":
        given = Counter(store[indicator] for store in stores)
        return cls(given[True], given[False], given[None])

    @property
    def known(self) -> int:
        return self.yes + self.no


def study_report(config: Config, database: Database) -> str:
    with database.reading() as connection:
        rows = stored.studied(connection)
    if not rows:
        raise WrongCall(f"No study is stored. First: scrapy crawl {stored.STUDY} -a urls=FILE")
    stores = [row.item | {"platform": _spelled(row.item["platform"] or "")} for row in rows]
    platforms = Counter(store["platform"] for store in stores if store["platform"])
    largest = platforms.most_common(MOST_PLATFORMS)
    shut_out = Counter(token for store in stores for token in store["ai_robots_shut_out"])
    return render(
        "study",
        config,
        now=database.now(),
        first=min(row.stored_at for row in rows),
        last=max(row.stored_at for row in rows),
        total=len(stores),
        unread=sum(all(store[name] is None for name in QUESTIONS) for store in stores),
        questions=QUESTIONS,
        answers=_answers(stores),
        platforms=largest,
        other_platforms=platforms.total() - sum(number for _, number in largest),
        no_platform=len(stores) - platforms.total(),
        by_platform={
            name: _answers([store for store in stores if store["platform"] == name])
            for name, _ in largest
        },
        shut_out=shut_out.most_common(MOST_ROBOTS),
        robots=ai_robots.known(),
    )


def _answers(stores: list[dict[str, Any]]) -> dict[str, Answers]:
    return {name: Answers.of(stores, name) for name in QUESTIONS}


def _spelled(platform: str) -> str:
    return _SPELLINGS.get(platform.lower(), platform.capitalize())
