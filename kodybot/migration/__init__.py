"""Moves a WooCommerce catalogue into the files that Shopify imports."""
