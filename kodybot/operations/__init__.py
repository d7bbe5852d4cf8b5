"""Running unattended: schedules, the record of runs, and proof of what was done."""
