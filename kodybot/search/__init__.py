"""codai's index: terms, ranking and quotes."""
