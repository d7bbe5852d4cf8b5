"""Stock scrapy-playwright, loading one page at a time without images, fonts or media."""

import shutil
from pathlib import Path
from typing import ClassVar

import scrapy


class Stock(scrapy.Spider):
    name = "stock"
    custom_settings: ClassVar = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": shutil.which("chromium")},
        "PLAYWRIGHT_ABORT_REQUEST": lambda call: call.resource_type in ("image", "font", "media"),
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS": 1,
    }

    async def start(self):
        for url in Path(self.urls).read_text().split():
            options = {"wait_until": "networkidle"}
            yield scrapy.Request(
                url, meta={"playwright": True, "playwright_page_goto_kwargs": options}
            )

    def parse(self, response):
        yield {"url": response.url, "text": " ".join(response.css("main ::text").getall())}
