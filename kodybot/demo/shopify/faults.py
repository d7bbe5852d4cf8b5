"""What can be switched on in the sample store."""

NIGHTLY = {
    "down": "store-down",
    "hangs-up": "store-down",
    "frozen": "store-frozen",
    "password": "store-password",
    "home-error": "page-broken",
    "product-gone": "page-broken",
    "collection-error": "page-broken",
    "liquid-error": "theme-error",
    "noindex": "noindex",
    "noindex-header": "noindex",
    "canonical": "canonical-wrong",
    "json-ld-broken": "structured-data-invalid",
    "page-price": "price-differs",
    "json-ld-price": "price-differs",
    "json-ld-cents": "price-differs",
    "feed-price": "price-differs",
    "feed-sale-over": "price-differs",
    "api-price": "price-differs",
    "ucp-price": "price-differs",
    "json-ld-currency": "currency-differs",
    "page-stock": "stock-differs",
    "json-ld-stock": "stock-differs",
    "feed-stock": "stock-differs",
    "api-stock": "stock-differs",
    "list-error": "product-list-broken",
    "sold-out": "nothing-in-stock",
    "policy-missing": "policy-missing",
    "policy-empty": "policy-empty",
    "robots-error": "robots-broken",
    "robots-google": "robots-closes-google",
    "robots-ai": "robots-closes-ai",
    "sitemap-broken": "sitemap-broken",
    "sitemap-shrunk": "sitemap-shrunk",
    "feed-gone": "feed-broken",
    "feed-field": "feed-field-wrong",
    "search-empty": "search-broken",
    "api-error": "storefront-api-broken",
    "ucp-invalid": "ucp-profile-invalid",
    "ucp-redirect": "ucp-profile-invalid",
    "ucp-uncached": "ucp-profile-uncached",
    "ucp-error": "ucp-catalogue-broken",
    "new-theme": "theme-changed",
    "same-title": "title-duplicate",
    "same-description": "description-duplicate",
    "pixel-gone": "tag-vanished",
    "cart-error": "add-to-cart-failed",
    "checkout-error": "checkout-failed",
    "checkout-empty": "checkout-failed",
    "checkout-stock": "checkout-failed",
}
_STOP_SALES = {
    "page-empty": "product-blank one-blank product-white product-soft-404 product-swapped "
    "collection-blank home-blank home-white home-not-found body-hidden",
    "page-broken": "product-as-text product-hangs-up product-loop",
    "page-redirects": "product-to-home product-to-other product-to-login collection-to-home "
    "home-hijacked",
    "menu-missing": "menu-gone maintenance parked",
    "collection-empty": "collection-empty collection-only-suggestions grid-gone cards-dead",
    "price-missing": "price-gone price-liquid-error price-unrendered price-shows-zero "
    "price-styled-away",
    "price-differs": "price-before-sale cards-zero cart-price",
    "price-zero": "price-zero prices-zero variant-zero",
    "price-slipped": "price-hundredth prices-hundredfold",
    "buy-button-missing": "form-gone one-form-gone form-styled-away form-wrong-item "
    "form-wrong-address button-gone button-disabled button-hidden",
    "currency-changed": "currency-changed",
    "checkout-failed": "checkout-blank",
    "products-lost": "products-lost",
}
STOP_SALES = {fault: check for check, faults in _STOP_SALES.items() for fault in faults.split()}
"""Some show only in a store of six products or more."""
NEED_A_HEALTHY_NIGHT = (
    "price-zero variant-zero price-hundredth prices-hundredfold products-lost menu-gone "
    "collection-empty collection-only-suggestions cards-zero cart-price currency-changed "
    "checkout-blank"
).split()
"""With nothing to compare with, these cannot be told from what a merchant means."""
WEEKLY = {
    "dead-link": "link-dead",
    "script-error": "script-error",
    "two-periods": "contradiction",
    "two-limits": "contradiction",
}
ON_REQUEST = {
    "slow": "store-slow",
    "soft-404": "soft-404",
    "english": "language-wrong",
    "euro": "currency-wrong",
    "no-title": "title-missing",
    "no-description": "description-missing",
    "no-heading": "h1-missing",
    "no-alt": "alt-text-missing",
    "no-organization": "organization-missing",
    "no-social": "social-card-incomplete",
    "no-product-data": "product-data-missing",
    "hreflang": "hreflang-wrong",
}
FAULTS = NIGHTLY | STOP_SALES | WEEKLY | ON_REQUEST
"""Each fault, and the check that finds it."""

HARMLESS = ("shop-pay", "headless", "api-throttled", "challenge", "rate-limited", "rejected")
"""Ways that a healthy store may behave, or refuse a robot."""

MEANT = (
    "half-price clearance prices-raised one-price one-sold-out half-sold-out nearly-sold-out "
    "sold-out-bare one-retired third-retired one-renamed one-hidden free-product free-variant "
    "on-request collection-retired collection-to-come home-redesigned banners classes-renamed "
    "other-theme choose-first drawn subscriptions structured-title languages terms-page "
    "consent-first"
).split()
"""What merchants do on purpose."""
SHOPIFYS = (
    "markets markets-unpinned markets-pages-only fixed-prices no-meta shop-pay-always checkpoint "
    "waiting-room passing-errors passing-blanks"
).split()
"""What Shopify may do in a store that works."""
EVERY_NAME = (*FAULTS, *HARMLESS, *MEANT, *SHOPIFYS)
