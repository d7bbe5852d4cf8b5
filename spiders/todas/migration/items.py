"""What a migration reports. The catalogue itself is in its files."""

from dataclasses import dataclass
from typing import Annotated

from kodybot.items.base import Item, Line, Url, Word, kind
from kodybot.items.limits import Max
from kodybot.utils.terminal import count

Images = Annotated[list[Url], Max(3000)]


@dataclass(kw_only=True)
class MigratedProduct(Item):
    """`url` is its old address."""

    kind: str = kind("product")
    id: int
    title: Line
    sku: Line
    type: Word
    status: Word
    handle: Line | None
    """None if it is left out."""
    variations: int
    variants: int
    categories: Annotated[list[Line], Max(250)]
    images: Images

    def label(self) -> str:
        return "product" if self.handle else "left out"

    def summary(self) -> str:
        sizes = f"{count(self.variants, 'variant')}, {count(len(self.images), 'image')}"
        return f"{self.title} → /products/{self.handle} · {sizes}" if self.handle else self.title


@dataclass(kw_only=True)
class MigratedCategory(Item):
    kind: str = kind("category")
    id: int
    title: Line
    handle: Line
    parent: Line | None
    images: Images

    def summary(self) -> str:
        return f"{self.title} → /collections/{self.handle}"


@dataclass(kw_only=True)
class MigrationTotals(Item):
    """For each kind: how many were read, how many the store has, and how many Shopify gets."""

    kind: str = kind("migration")
    complete: bool = False
    products: int = 0
    products_in_store: int | None
    products_written: int = 0
    variations: int = 0
    variations_in_store: int = 0
    variations_written: int = 0
    categories: int = 0
    categories_in_store: int = 0
    images: int = 0
    redirects: int = 0
    resumed: bool
    files: Annotated[list[Url], Max(1000)]

    def label(self) -> str:
        return "complete" if self.complete else "incomplete"

    def summary(self) -> str:
        in_store = "?" if self.products_in_store is None else f"{self.products_in_store:,}"
        return (
            f"products: {self.products:,} of {in_store} read, {self.products_written:,} written · "
            f"variations: {self.variations:,} of {self.variations_in_store:,} read, "
            f"{self.variations_written:,} written · categories: {self.categories:,} of "
            f"{self.categories_in_store:,} · {count(self.redirects, 'redirect')} · "
            f"files in {self.files[0].rpartition('/')[0]}"
        )
