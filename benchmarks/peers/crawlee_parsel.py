"""Crawlee on codai's job, with its fastest parser and storage, and no pace. It writes a file."""

import asyncio
import json
import logging
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient


async def crawl(urls, output):
    crawler = ParselCrawler(
        respect_robots_txt_file=True,
        http_client=ImpitHttpClient(verify=False, http3=False),
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(min_concurrency=32, desired_concurrency=32),
        use_session_pool=False,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def read(context: ParselCrawlingContext):
        title = context.selector.css("title::text").get()
        text = " ".join(context.selector.css("main ::text").getall())
        print(json.dumps({"url": context.request.url, "title": title, "text": text}), file=output)
        await context.enqueue_links()

    await crawler.run(urls)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with Path(sys.argv[2]).open("w") as file:
        asyncio.run(crawl(Path(sys.argv[1]).read_text().split(), file))
