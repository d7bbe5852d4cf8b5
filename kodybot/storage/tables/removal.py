"""Tables: removal."""
