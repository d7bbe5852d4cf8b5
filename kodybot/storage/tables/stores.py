"""Tables: stores."""
