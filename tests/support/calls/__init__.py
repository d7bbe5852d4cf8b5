"""For every task, its shortest useful call and the User-Agent that its bot's page promises."""

from tests.support.calls import browser, codai, elsewhere, kody, stores

CALLS = browser.CALLS | codai.CALLS | elsewhere.CALLS | kody.CALLS | stores.CALLS

_KODY = {
    "page": "",
    "news": "",
    "destination_check": "; destinationstjek",
    "pixel_check": "; pixel-tjek",
    "link_check": "; linktjek",
    "ai_access": "; linktjek",
    "source_check": "; kildetjek",
    "page_check": "; sidetjek",
}
_CODAI = {"crawler": "crawler", "search": "search", "recheck": "search", "fetch": "fetch"}
_TODAS = {
    "night_watch": "Nattvakt",
    "checkout_test": "Nattvakt kassaprov",
    "visibility": "Synlighet",
    "ai_visibility": "AI-synlighet",
    "ai_source_map": "AI-kallkarta",
    "audit": "Genomlysning",
    "settings_check": "Installningskontroll",
    "health_check": "Halsokoll",
    "onboarding": "Onboarding",
    "gsc_sync": "GscSynk",
    "link_check": "Lankkontroll",
    "sitemap": "Sitemap",
    "page_audit": "Page audit",
    "migration": "Flytt",
    "prospect": "Prospektlasning",
    "ranking_pages": "Lasare",
    "fact_check": "Kallkoll",
    "offpage": "Offpage",
    "platform_watch": "Plattformsvakt",
    "theme_watch": "Temabutiken",
    "render": "Renderare",
}
AGENTS = {
    **{f"kody_{n}": f"KodyBot/1.0 (+https://trykody.ai/bot{word})" for n, word in _KODY.items()},
    **{
        f"codai_{n}": f"codai-{word}/1.0 (+https://codai.ro; hello@codai.ro)"
        for n, word in _CODAI.items()
    },
    **{
        f"todas_{n}": f"TodasBot/1.0 ({word}; +https://todas.se/robotar)"
        for n, word in _TODAS.items()
    },
    "todas_data_study": "TodasDatastudie/1.0 (+https://todas.se/robotar)",
}
