"""One Chromium with no network of its own. Every request that it wants to make is paused for us."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path
from scrapy.settings import Settings

from kodybot.config import Config
from kodybot.errors import Failure

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page
    from scrapy_playwright.provider import PlaywrightBrowserProvider

MISSING = (
    "Chromium was not found. Install it (on Debian: apt-get install chromium; anywhere: "
    "playwright install chromium), or set KODYBOT_CHROMIUM to its path."
)

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_WITHOUT_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
# Pages are read, never looked at.
_LEAN = ["--disable-gpu", "--disable-software-rasterizer"]
_CLOSING_SECONDS = 5

Paused = Callable[[dict[str, Any]], None]


def find_chromium(config: Config) -> str:
    own = user_cache_path("ms-playwright").glob("chromium_headless_shell-*/*/*headless?shell")
    names = [config.chromium] if config.chromium else [*_NAMES, *map(str, sorted(own)[::-1])]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        raise Failure(MISSING)
    return path


class Chromium:
    """It holds one page at a time, so every paused request is that page's."""

    def __init__(self, config: Config) -> None:
        self.turn = asyncio.Lock()
        self.user_agent = ""
        self._config = config
        self._provider: PlaywrightBrowserProvider | None = None
        self._browser: Browser | None = None
        self._session: CDPSession | None = None
        self._paused: Paused | None = None

    async def start(self) -> None:
        """Starts it if it is not running, as after a crash."""
        from playwright.async_api import Error

        if self._browser and self._browser.is_connected():
            return
        await self.close()
        self._provider = provider = self._new_provider()
        try:
            await provider.start()
            self._browser = await provider.launch_browser()
            # At the browser's level this also sees redirect hops, frames and workers.
            self._session = await self._browser.new_browser_cdp_session()
            self._session.on("Fetch.requestPaused", self._on_paused)
            await self._session.send("Fetch.enable")
        except Error as error:
            hint = " KODYBOT_CHROMIUM_SANDBOX=0 runs it without one." * ("andbox" in error.message)
            raise Failure(
                f"Chromium did not start: {error.message.splitlines()[0]}.{hint}"
            ) from None
        self.user_agent = (
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
            f"Chrome/{self._browser.version.partition('.')[0]}.0.0.0 Safari/537.36"
        )

    @asynccontextmanager
    async def page(self, user_agent: str, paused: Paused) -> AsyncIterator["Page"]:
        """A page in a context of its own, so that nothing of it is left for the next."""
        assert self._browser
        context = await self._browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False
        )
        self._paused = paused
        try:
            yield await context.new_page()
        finally:
            self._paused = None
            if not await _within_time(context.close()):
                await self.close()

    async def answer(self, command: str, **parameters: Any) -> None:
        """Answers a paused request, unless its page is gone by now."""
        from playwright.async_api import Error

        with suppress(Error):
            if self._session:
                await self._session.send(command, parameters)

    async def close(self) -> None:
        provider, self._provider, self._browser, self._session = self._provider, None, None, None
        if provider:
            # Playwright's driver ends the browser as it goes, by force if need be.
            await _within_time(provider.close())

    def _on_paused(self, event: dict[str, Any]) -> None:
        # Between pages a request stays paused, and so goes nowhere.
        if self._paused:
            self._paused(event)

    def _new_provider(self) -> "PlaywrightBrowserProvider":
        from scrapy_playwright.handler import Config as PlaywrightConfig
        from scrapy_playwright.provider import PlaywrightBrowserProvider

        options = {
            "executable_path": find_chromium(self._config),
            "args": _WITHOUT_NETWORK + _LEAN,
            # Chromium has no sandbox for root.
            "chromium_sandbox": self._config.chromium_sandbox and os.geteuid() != 0,
            "env": {
                name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ
            },
        }
        # Settings of its own, so that no `-s PLAYWRIGHT_...` can give the browser a network.
        settings = Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": options})
        return PlaywrightBrowserProvider(PlaywrightConfig.from_settings(settings))


async def _within_time(closing: Any) -> bool:
    from playwright.async_api import Error

    with suppress(Error, TimeoutError):
        await asyncio.wait_for(closing, _CLOSING_SECONDS)
        return True
    return False
