"""The commands added to, or replaced in, `scrapy`."""
