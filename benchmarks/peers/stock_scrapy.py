"""Stock Scrapy on codai's job, set up as its guide to broad crawls advises. It writes a file."""

from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor


class Stock(scrapy.Spider):
    name = "stock"
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": 1,
        "DOWNLOAD_DELAY_JITTER": 0,
        "CONCURRENT_REQUESTS": 400,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
    links = LinkExtractor()
    follow = "1"

    async def start(self):
        for url in Path(self.urls).read_text().split():
            yield scrapy.Request(url)

    def parse(self, response):
        text = " ".join(response.css("main ::text").getall())
        yield {"url": response.url, "title": response.css("title::text").get(), "text": text}
        if self.follow == "1":
            host = urlsplit(response.url).netloc
            for link in self.links.extract_links(response):
                if urlsplit(link.url).netloc == host:
                    yield scrapy.Request(link.url)
