"""The profile that a store fetches when TodasBot calls it over the Universal Commerce Protocol."""

from typing import Any

PROFILE_PATH = "/.well-known/ucp"
VERSION = "2026-08-25"
"""The one that the installed SDK describes."""


def agent_profile() -> dict[str, Any]:
    """It offers to read the catalogue alone, so no store negotiates a cart or a payment."""
    service = _entry("overview", "services/shopping/mcp.openrpc.json") | {"transport": "mcp"}
    capabilities = {
        f"dev.ucp.shopping.catalog.{name}": [
            _entry(f"shopping/catalog/{name}", f"schemas/shopping/catalog_{name}.json")
        ]
        for name in ("search", "lookup")
    }
    return {
        "ucp": {
            "version": VERSION,
            "services": {"dev.ucp.shopping": [service]},
            "capabilities": capabilities,
            "payment_handlers": {},
        }
    }


def _entry(spec: str, schema: str) -> dict[str, str]:
    base = f"https://ucp.dev/{VERSION}"
    return {
        "version": VERSION,
        "spec": f"{base}/specification/{spec}/",
        "schema": f"{base}/{schema}",
    }
