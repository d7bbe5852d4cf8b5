"""codai's index, frontier, search and fetch."""
