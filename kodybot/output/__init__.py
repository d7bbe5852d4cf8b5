"""What a run shows: the log, the terminal and CSV exports."""
