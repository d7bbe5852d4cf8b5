"""A stand-in for a Swedish Shopify store, with faults that can be switched on while it runs."""

from kodybot.demo.shopify.faults import FAULTS
from kodybot.demo.shopify.store import Store

__all__ = ["FAULTS", "Store"]
