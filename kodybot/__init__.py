"""What the spiders, middlewares and pipelines share."""
