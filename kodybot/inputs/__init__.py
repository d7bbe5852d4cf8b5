"""What users hand in: arguments and files."""
