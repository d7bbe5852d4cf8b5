"""Tables: alerts."""
