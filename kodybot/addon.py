"""The settings that keep the promises. Neither `-s` nor `custom_settings` can change them."""

import re
from collections.abc import Iterable
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

_ABOVE_ALL = 100
_HANDLER = "kodybot.downloader.handler.Handler"

PINNED: dict[str, Any] = {
    # Scrapy's own middlewares are all left out. With them go cookies, retries, logins, proxies,
    # meta refresh and the cache, and every setting that would have steered those.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "middlewares.identity.IdentityMiddleware": 100,
        "middlewares.blocks.BlocksMiddleware": 150,
        "middlewares.robots.RobotsMiddleware": 200,
        "middlewares.redirects.RedirectMiddleware": 300,
        "middlewares.retry_after.RetryAfterMiddleware": 400,
        "middlewares.budget.BudgetMiddleware": 450,
        "middlewares.signing.SigningMiddleware": 500,
    },
    "DOWNLOADER_MIDDLEWARES": {},
    "DOWNLOADER": "kodybot.downloader.direct.DirectDownloader",
    "DOWNLOAD_HANDLERS_BASE": {"http": _HANDLER, "https": _HANDLER},
    "DOWNLOAD_HANDLERS": {},
    "DOWNLOAD_HANDLERS_BY_NAME": {},
    "ITEM_PROCESSOR": "pipelines.manager.PipelineManager",
    "ITEM_PIPELINES_BASE": {
        "pipelines.allowed_fields.AllowedFieldsPipeline": 100,
        "pipelines.blocks.BlocksPipeline": 150,
        "pipelines.index.IndexPipeline": 200,
        "pipelines.store.StorePipeline": 300,
    },
    "SPIDER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES": {},
    "EXTENSIONS_BASE": {
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.closespider.CloseSpider": 0,
        "kodybot.extensions.exports.FeedExporter": 0,
        "scrapy.extensions.memusage.MemoryUsage": 0,
    },
    "LOG_FORMATTER": "kodybot.extensions.log.LogFormatter",
    "JOBDIR": None,
    # Nothing is scheduled, but the default queue stops a run over settings that we do not read.
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    # Visits hold their answers while they wait, which Scrapy would take for a backlog.
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "TWISTED_REACTOR_ENABLED": True,
    "TWISTED_REACTOR": "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
    "FORCE_CRAWLER_PROCESS": False,
}


# Those of Scrapy's settings that do here what its manual says.
_IN_EFFECT = re.compile(
    r"(?:FEED|LOG|MEMUSAGE|AWS|GCS|MAIL)_.*|CLOSESPIDER_(?!ERRORCOUNT).*|FEEDS|ADDONS|EXTENSIONS"
    r"|ITEM_PIPELINES|DOWNLOAD_DELAY|DOWNLOADER_STATS|STATS_(?:CLASS|DUMP)|BOT_NAME|EDITOR"
    r"|COMMANDS_MODULE|SPIDER_(?:MODULES|LOADER_CLASS)|ASYNCIO_EVENT_LOOP|DEFAULT_DROPITEM_.*"
).fullmatch
_OTHERS = ("PLAYWRIGHT_", "CONCURRENT_", "RANDOMIZE_", "HTTPCACHE_", "AUTOTHROTTLE_", "ROBOTSTXT_")
_OVERRULED = "OVERRULED_SETTINGS"


def without_effect(settings: BaseSettings, custom: Iterable[str]) -> list[str]:
    """The settings that someone has set in vain, be they pinned or just unread."""
    changed = (name for name in settings if _is_changed(settings, name))
    return sorted(
        name
        for name in {*changed, *custom, *settings.getlist(_OVERRULED)}
        if name in PINNED
        or (not _IN_EFFECT(name) and (name in vars(default_settings) or name.startswith(_OTHERS)))
    )


def pin(settings: BaseSettings) -> None:
    overruled = [name for name in PINNED if _is_changed(settings, name)]
    settings.set(_OVERRULED, [*settings.getlist(_OVERRULED), *overruled], _ABOVE_ALL)
    for name, value in PINNED.items():
        # `set` would merge into, or lose to, a value of the same priority.
        settings.pop(name, None)
        settings.set(
            name, BaseSettings(value, _ABOVE_ALL) if isinstance(value, dict) else value, _ABOVE_ALL
        )


def _is_changed(settings: BaseSettings, name: str) -> bool:
    return SETTINGS_PRIORITIES["command"] < (settings.getpriority(name) or 0) < _ABOVE_ALL


class Addon:
    """The add-on that pins them for what is not a task, such as `scrapy shell`."""

    def update_settings(self, settings: BaseSettings) -> None:
        pin(settings)
