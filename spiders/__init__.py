"""One short file per task."""
