"""Reports: each one HTML file that needs no other, and runs no script."""
