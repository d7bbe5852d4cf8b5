"""Sample sites on loopback, and a tour of the bots on them."""
