"""Each database's history: modules with an `upgrade(op)`, imported by name and run in order.

They are imported, not found in a folder, because a project deployed to scrapyd is a zip file.
"""

HISTORY = {
    "state": (
        "state_core",
        "state_codai",
        "state_removal",
        "state_kody",
        "state_stores",
        "state_elsewhere",
        "state_alerts",
        "state_redirects",
        "state_stories",
        "state_results",
        "state_clock",
        "state_verdicts",
        "state_failures",
        "state_receipts",
        "state_clients",
        "state_tickets",
        "state_destinations",
    ),
    "index": ("index_pages", "index_segments"),
}
