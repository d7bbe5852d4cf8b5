"""What tasks produce. An item's fields are all that may be kept, and each states its limit."""
