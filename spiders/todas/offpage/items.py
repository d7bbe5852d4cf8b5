"""What the off-page check keeps."""

from dataclasses import dataclass

from kodybot.items.base import Item, Line, Reason, Url, Word, kind


@dataclass(kw_only=True)
class OffpageResult(Item):
    kind: str = kind("offpage")
    final_url: Url
    client: Url
    links: bool | None
    """Unknown if no link was seen and the retailer page could not be read."""
    change: Word | None
    """new or lost, since last time"""
    link_url: Url | None
    link_text: Line | None
    rel: Line | None
    found_on: Url | None
    names: bool | None
    mention: Line | None
    retailer_page: Url | None
    listed_as_retailer: bool | None
    reason: Reason | None

    def label(self) -> str:
        if self.change:
            return f"{self.change} link"
        if self.links is None:
            return "unknown"
        return "links" if self.links else "names only" if self.names else "no link"

    def summary(self) -> str:
        rel = f" (rel={self.rel})" if self.rel else ""
        listed = {True: "on", False: "missing from"}
        parts = (
            f"“{self.link_text}” → {self.link_url}{rel}" if self.links else self.client,
            self.mention and not self.links and f"“{self.mention}”",
            self.listed_as_retailer is not None
            and f"{listed[self.listed_as_retailer]} {self.retailer_page}",
            self.reason,
        )
        return " · ".join(part for part in parts if part)
