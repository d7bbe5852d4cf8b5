"""Text, files, times and JSON."""
