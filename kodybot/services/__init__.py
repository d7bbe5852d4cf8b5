"""Our suppliers, each called through its own SDK."""
