"""Each command, route and file format at a usual size and at ten times that."""
