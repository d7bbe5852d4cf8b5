"""Tables: kody."""
