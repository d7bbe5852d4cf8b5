"""Facts from HTML. Nothing here knows Scrapy or the database."""
