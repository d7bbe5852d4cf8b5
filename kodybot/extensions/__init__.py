"""What a run shows: progress, the log and CSV exports."""
