"""What the spiders, middlewares and pipelines share."""

__version__ = "0.2.0"
