"""Owners' opt-outs, and the requests that may lead to one."""

from sqlalchemy import Column, Double, Index, Table, Text

from kodybot.storage.tables.base import STATE, Id, key, required

# `page` is the page's key, which all its spellings share. It is empty for a whole site.
blocks = Table(
    "blocks",
    STATE,
    key("bot"),
    key("site"),
    key("page"),
    required("url"),
    required("added_at", Double),
    required("note"),
    Column("via", Text),
)

notices = Table(
    "notices",
    STATE,
    key("id", Id),
    required("kind"),
    required("bot"),
    required("url"),
    required("name"),
    required("email"),
    required("message"),
    required("received_at", Double),
    required("due_at", Double),
    Column("closed_at", Double),
    Column("outcome", Text),
    # The secret in the address of the sender's receipt.
    Column("receipt", Text),
    Index("notices_by_receipt", "receipt", unique=True),
    sqlite_autoincrement=True,
)
