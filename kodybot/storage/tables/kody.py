"""What KodyBot remembers between runs: source checks, the news it has seen, and links."""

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

# A link's answer belongs to its address, whoever links to it.
link_answers = Table(
    "link_answers",
    STATE,
    key("url"),
    *map(required, ("site", "verdict")),
    Column("status", Integer),
    Column("location", Text),
    Column("reason", Text),
    required("checked_at", Double),
    info={"bot": "kody"},
)

# Where it stands belongs to each customer. `page` is empty for a link that a call named.
link_places = Table(
    "link_places",
    STATE,
    # Of the page and the link, which together are too long for a key on PostgreSQL.
    key("digest"),
    *map(required, ("subject", "page", "url", "site")),
    required("seen_at", Double),
    Index("link_places_by_subject", "subject"),
    Index("link_places_by_page", "page"),
    Index("link_places_by_url", "url"),
    info={"bot": "kody", "addresses": ("page", "url"), "on_any_site": True},
)
