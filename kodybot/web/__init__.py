"""Web standards. Nothing here knows Scrapy's engine or the database."""
