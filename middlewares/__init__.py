"""Downloader middlewares. Each enforces one part of a request's policy."""
