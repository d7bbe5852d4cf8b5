"""What KodyBot remembers between runs: its monthly source checks, and the news it has seen."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from kodybot.storage.tables.base import STATE, key, required

# The row is written before the first page is asked for, so `answer` is empty if the run died.
sources = Table(
    "sources",
    STATE,
    key("site"),
    required("read_at", Double),
    Column("answer", JSON),
    info={"bot": "kody"},
)

# Apart from the answer, so that blocking one page removes its title and its sentence.
source_pages = Table(
    "source_pages",
    STATE,
    key("url"),
    required("site"),
    required("place", Integer),
    required("title"),
    Column("quote", Text),
    Index("source_pages_by_site", "site"),
    info={"bot": "kody"},
)

news_feeds = Table(
    "news_feeds",
    STATE,
    key("url"),
    required("site"),
    required("etag"),
    required("last_modified"),
    info={"bot": "kody"},
)

articles_seen = Table(
    "articles_seen",
    STATE,
    key("page"),
    required("site"),
    required("url"),
    Column("entry", Text),
    required("tries", Integer),
    required("done", Boolean),
    Column("story", Text),
    Column("feed", Text),
    Index("articles_by_entry", "entry"),
    info={"bot": "kody"},
)
