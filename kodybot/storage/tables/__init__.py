"""Today's tables. Times are seconds since 1970 on the database's clock.

A change here needs a module in `kodybot.storage.migrations`; a test compares the two.
"""

from kodybot.storage.tables import alerts, codai, core, elsewhere, kody, removal, stores, verdicts
from kodybot.storage.tables.base import INDEX, STATE

__all__ = [
    "INDEX",
    "STATE",
    "alerts",
    "codai",
    "core",
    "elsewhere",
    "kody",
    "removal",
    "stores",
    "verdicts",
]
