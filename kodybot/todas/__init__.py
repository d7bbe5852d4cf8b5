"""What TodasBot's spiders share."""
