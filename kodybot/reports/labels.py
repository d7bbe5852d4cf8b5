"""What the reports call states, severities and tasks."""

from kodybot.operations.verdicts import State
from kodybot.utils.translation import N_

HEADLINES = {
    State.UNREAD: N_("The site could not be read."),
    State.UNCONFIRMED: N_("Something failed once, and is not confirmed yet."),
    State.PARTLY_READ: N_("Nothing to fix was found in what could be read."),
    State.STALE: N_("The site has not been checked lately."),
    State.UNCHECKED: N_("The site has not been checked yet."),
    State.FINE: N_("Nothing to fix was found."),
}
PLATFORMS = {"shopify": "Shopify", "woocommerce": "WooCommerce"}
PURPOSES = {
    "search": N_("AI search"),
    "user": N_("Fetch for a user"),
    "ads": N_("Adverts"),
    "grounding": N_("Gemini's answers"),
    "training": N_("Training"),
}
TASKS = {
    "kody_ai_access": N_("Access for AI services"),
    "kody_destination_check": N_("Advert pages"),
    "kody_link_check": N_("Links"),
    "kody_page": N_("Single pages"),
    "kody_page_check": N_("Proposed changes"),
    "kody_pixel_check": N_("Pixel"),
    "todas_ai_source_map": N_("The sources of AI answers"),
    "todas_ai_visibility": N_("What AI services say"),
    "todas_audit": N_("Full review"),
    "todas_checkout_test": N_("Test purchase"),
    "todas_gsc_sync": N_("Pages in Search Console"),
    "todas_health_check": N_("Health check"),
    "todas_link_check": N_("Links in a text"),
    "todas_night_watch": N_("Night watch"),
    "todas_onboarding": N_("First review"),
    "todas_page_audit": N_("Review of single pages"),
    "todas_prospect": N_("First look"),
    "todas_ranking_pages": N_("Ranking pages"),
    "todas_settings_check": N_("Store settings"),
    "todas_sitemap": N_("Sitemap"),
    "todas_visibility": N_("How the store presents itself"),
}
STORED = (
    *(N_("critical"), N_("error"), N_("warning")),
    *(N_("could not be read"), N_("not confirmed"), N_("partly read")),
    *(N_("not checked lately"), N_("not checked")),
    *(N_("allowed"), N_("partly allowed"), N_("shut out"), N_("unknown")),
    *(N_("sent"), N_("silent"), N_("waiting for consent"), N_("not installed")),
    *(N_("store"), N_("customer"), N_("advert"), N_("connected"), N_("trial"), N_("off")),
    *(N_("running"), N_("done"), N_("findings"), N_("stopped"), N_("failed"), N_("died")),
    N_("good"),
)
"""Values that are shown as they are stored. They are listed for the catalogue's sake."""
