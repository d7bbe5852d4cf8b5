"""Tables: elsewhere."""
