"""The sample agency: its clients, its look, and what happens to them between two nights."""

from pathlib import Path
from typing import NamedTuple

from kodybot.demo.server import Site
from kodybot.demo.shopify import Store

_CONFIG = 'agency_name = "Nordljus"\nagency_logo = "logo.svg"\n'
_LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40">'
    '<rect width="40" height="40" rx="9" fill="#14324f"/><path d="M8 29Q15 6 21 20T33 10" '
    'fill="none" stroke="#5fe0b0" stroke-width="4" stroke-linecap="round"/></svg>'
)


class SampleClient(NamedTuple):
    name: str
    language: str
    first_night: tuple[str, ...]
    second_night: tuple[str, ...]


STORE_CLIENTS = (
    SampleClient(
        "Hallands Keramik", "sv", (), ("cart-error", "page-price", "noindex", "policy-missing")
    ),
    SampleClient("Harbour Pottery", "en", ("liquid-error",), ()),
    SampleClient("Skagen Stentøj", "da", (), ("challenge",)),
)
ADVERTISER, ADVERTISED = "Ler & Lys", ("/products/havkrus", "/pages/udsalg")
NOTE = "Vi har felanmält det till appens leverantör, som lovar en rättning i dag."


def stores() -> list[Store]:
    return [Store(*client.first_night) for client in STORE_CLIENTS]


def set_up(home: Path, served: list[Site], shop: Site) -> Path:
    """Writes the configuration and the spreadsheet, as a Swedish Excel would save it."""
    (home / "config.toml").write_text(_CONFIG)
    (home / "logo.svg").write_text(_LOGO)
    rows = [
        ("client", "language", "url", "role", "status", "platform"),
        *(
            (client.name, client.language, site.url, "store", "connected", "")
            for client, site in zip(STORE_CLIENTS, served, strict=True)
        ),
        (ADVERTISER, "da", shop.url, "customer", "", "WooCommerce"),
        *((ADVERTISER, "da", shop.url + path, "advert", "", "") for path in ADVERTISED),
    ]
    sheet = home / "clients.csv"
    sheet.write_text("".join(f"{';'.join(row)}\n" for row in rows), "utf-8-sig")
    return sheet
