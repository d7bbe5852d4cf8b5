"""The database: its tables, and the jobs that read and write them."""
