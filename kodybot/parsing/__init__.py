"""From HTML, feeds and PDFs to plain values. Nothing here knows Scrapy or the database."""
