"""What KodyBot's spiders share."""
