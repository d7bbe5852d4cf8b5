"""TodasBot watches Shopify stores."""
