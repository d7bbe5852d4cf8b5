"""What `tests.support.forking` imports once. Nothing here may read a test's environment."""

import gc
from importlib import import_module

for name in """
    ada_url ahocorasick_rs aiohttp alembic.migration alembic.operations anthropic cryptography.x509 fastapi
    filelock firecrawl jinja2 lxml.etree markdown_it mcp.server
    playwright.async_api price_parser protego psycopg pydantic.main pypdf scrapy.cmdline
    scrapy.commands.crawl scrapy.commands.parse scrapy.commands.shell scrapy.commands.check
    scrapy.commands.bench scrapy.core.engine scrapy.extensions.feedexport selectolax.lexbor
    sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite tldextract
    twisted.internet.asyncioreactor uvicorn
""".split():
    import_module(name)
gc.freeze()
