"""The two schemas, and short ways to declare a column."""

from typing import Any

from sqlalchemy import BigInteger, Column, Integer, MetaData, Text

STATE = MetaData()
# On SQLite the index is a file of its own, so that its long writes never delay a lease.
INDEX = MetaData()

Id = BigInteger().with_variant(Integer, "sqlite")
IN_EACH_ROW = "*"
"""As a table's `info["bot"]`: its `bot` column says whose each row is."""


def key(name: str, type_: Any = Text) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=name == "id")


def required(name: str, type_: Any = Text) -> Column[Any]:
    return Column(name, type_, nullable=False)
