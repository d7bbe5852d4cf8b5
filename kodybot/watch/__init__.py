"""Watches the platforms: their news, documentation, releases, incidents and themes."""
