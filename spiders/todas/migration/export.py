"""Writes a migration's files one product at a time, and counts what goes where."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from kodybot.items.base import Item
from kodybot.items.findings import Finding
from kodybot.web.urls import origin_of, path_of, resolve
from spiders.todas.migration import gaps
from spiders.todas.migration.addresses import Addresses, slug_of
from spiders.todas.migration.categories import Tree
from spiders.todas.migration.descriptions import Mender
from spiders.todas.migration.items import MigratedCategory, MigratedProduct
from spiders.todas.migration.losses import Loss, wording
from spiders.todas.migration.records import Category, Product, Variations
from spiders.todas.migration.settings import Settings
from spiders.todas.migration.sheets import Sheet
from spiders.todas.migration.shopify import (
    COLUMNS,
    GRAMS,
    TYPES,
    Converted,
    convert,
    own_tags,
    tax_tag,
)

MOST_REDIRECTS = 100_000

_RESERVED = re.compile(
    r"/(?:|products|collections|collections/all|(?:apps|application|carts?|orders|services|shop)"
    r"(?:/.*)?)",
    re.IGNORECASE,
).fullmatch
_CATEGORY_BASES = {"produkt": "produkt-kategori", "vare": "vare-kategori"}
_SHEETS = {
    "products": COLUMNS,
    "redirects": ("Redirect from", "Redirect to"),
    "categories": ("Handle", "Title", "Parent", "Tag", "Description", "Image"),
    "left-out": ("Severity", "Check", "Address", "What", "Detail", "Fix"),
}


class Export:
    """First `survey` every product and `plan`, as a text may link to any product or category."""

    def __init__(self, store: str, folder: Path, settings: Settings) -> None:
        self.counts: Counter[str] = Counter()
        self._store, self._settings = store, settings
        self._sheets = {name: Sheet(folder, name, columns) for name, columns in _SHEETS.items()}
        self._addresses = Addresses(store)
        self._surveyed: list[tuple[int, int, str, str | None]] = []
        self._tags: set[str] = set()
        self._archives: set[str] = set()
        self._handles: dict[int, str] = {}
        self._collections: list[tuple[Category, str, str]] = []
        self._tax_classes: Counter[str] = Counter()
        self._unchecked: list[int] = []
        self._of_store: list[Loss] = []

    def survey(self, url: str, product: Product) -> None:
        is_public = product.is_public and product.type in TYPES
        # A product keeps its slug as its handle, before another whose name comes to the same.
        rank = (slug_of(product.slug) != product.slug) if is_public else 2
        old = url if is_public and product.catalog_visibility != "hidden" else None
        self._surveyed.append((rank, product.id, product.slug or product.name, old))
        self._tags.update(own_tags(product, self._settings))
        if is_public:
            self._archives.update(term.name for term in (*product.tags, *product.brands))

    def plan(self, categories: list[Category], told: Mapping[int, str], base: str | None) -> None:
        """`told` has the categories' addresses, and `base` is the start of any that it lacks."""
        self._surveyed.sort()
        for _, id_, name, old in self._surveyed:
            handle = self._handles[id_] = self._addresses.handle("products", name, id_)
            if old:
                for url in (old, f"{self._store}?p={id_}"):
                    self._addresses.move(url, f"/products/{handle}")
        if base is None and any(category.id not in told for category in categories):
            first = next((old for *_, old in self._surveyed if old), self._store)
            language = path_of(first).rstrip("/").split("/")[-2:][0]
            base = _CATEGORY_BASES.get(language, "product-category")
            self._of_store.append(("category-base-assumed", f"/{base}/NAME"))
        self._tree = Tree(categories, self._tags)
        for category in categories:
            slugs = ((base or "").strip("/"), *(each.slug for each in self._tree.line(category)))
            address = told.get(category.id) or f"./{'/'.join(filter(None, slugs))}/"
            url = resolve(address, self._store) or self._store
            name = category.slug or category.name
            handle = self._addresses.handle("collections", name, category.id)
            self._addresses.move(url, f"/collections/{handle}")
            self._collections.append((category, url, handle))

    def product(self, url: str, product: Product, variations: Variations | None) -> Iterator[Item]:
        handle = self._handles[product.id]
        if variations is None:
            result = Converted().lose("variations-unread", "The store did not give them.")
        else:
            mender = Mender(self._addresses, url)
            product.short_description = mender.mend(product.short_description)
            product.description = mender.mend(product.description)
            tags = self._tree.tags_for(product.categories)
            result = convert(product, variations.records, handle, self._settings, tags)
            result.losses += mender.losses if result.rows else []
        variations = variations or Variations(total=len(product.variations))
        if variations.records and len(variations.records) != variations.total:
            read = len(variations.records)
            result.lose("count-differs", f"{read} of {variations.total} variations were read.")
        if escaped := self._sheets["products"].add(result.rows):
            result.lose("formula-escaped", " | ".join(escaped))
        if result.rows and product.is_public:
            if refusal := self._redirect(url, f"/products/{handle}"):
                result.lose("redirect-refused", refusal)
            if product.to_visitors == "unknown":
                self._unchecked.append(product.id)
        self._tax_classes.update(result.tax_classes)
        self.counts.update(
            products=1,
            products_written=bool(result.rows),
            variations=len(variations.records),
            variations_written=result.variations_taken,
            variations_in_store=variations.total,
            images=len(result.images),
        )
        yield MigratedProduct(
            url=url,
            id=product.id,
            title=product.name,
            sku=product.sku,
            type=product.type,
            status=product.status,
            handle=handle if result.rows else None,
            variations=len(variations.records),
            variants=result.variants,
            categories=[category.name for category in product.categories],
            images=[image.src for image in result.images],
        )
        yield from self.findings(url, f"“{product.name[:120]}” (id {product.id})", result.losses)

    def categories(self) -> Iterator[Item]:
        for category, url, handle in self._collections:
            line = self._tree.line(category)
            parent = line[-2].name if len(line) > 1 else ""
            image = category.image.src if category.image else ""
            mender = Mender(self._addresses, url)
            text = mender.mend(category.description)
            cells = (handle, category.name, parent, self._tree.tags[category.id], text, image)
            losses = mender.losses
            if escaped := self._add("categories", cells):
                losses.append(("formula-escaped", " | ".join(escaped)))
            if refusal := self._redirect(url, f"/collections/{handle}"):
                losses.append(("redirect-refused", refusal))
            yield MigratedCategory(
                url=url,
                id=category.id,
                title=category.name,
                handle=handle,
                parent=parent or None,
                images=[image] if image else [],
            )
            yield from self.findings(url, f"“{category.name[:120]}”", losses)

    def store(self) -> Iterator[Finding]:
        """After the products."""
        losses = [*gaps.of_store(self._settings), *self._of_store]
        for name, products in self._tax_classes.items():
            rate = self._settings.prices.percent(name)
            losses.append(("tax-class", f"{rate}: {products:,} with the tag “{tax_tag(name)}”."))
        if self._settings.weight_unit not in GRAMS:
            losses.append(("weight-unit-assumed", "No setting read."))
        if self._unchecked:
            losses.append(("visitor-view-failed", f"Ids: {', '.join(map(str, self._unchecked))}"))
        if self._archives:
            losses.append(("tag-pages-left-out", ", ".join(sorted(self._archives))))
        losses += [
            ("former-slugs-unknown", "WordPress redirects them, and its API does not list them."),
            ("not-read", "Only products, categories, tax rates and settings are read."),
        ]
        return self.findings(self._store, "The store", losses)

    def findings(self, url: str, subject: str, losses: Iterable[Loss]) -> Iterator[Finding]:
        for check, evidence in losses:
            severity, message, fix = wording()[check]
            message = f"{subject} {message}"
            self._add("left-out", (severity, check, url, message, evidence, fix))
            yield Finding(
                url=url, check=check, severity=severity, message=message, evidence=evidence, fix=fix
            )

    def publish(self) -> list[Path]:
        return [path for sheet in self._sheets.values() for path in sheet.publish()]

    def close(self) -> None:
        for sheet in self._sheets.values():
            sheet.close()

    def _add(self, sheet: str, cells: Iterable[str]) -> list[str]:
        return self._sheets[sheet].add([dict(zip(_SHEETS[sheet], cells, strict=True))])

    def _redirect(self, url: str, target: str) -> str | None:
        """Why Shopify would not take it, if so."""
        old = path_of(url).rstrip("/") or "/"
        if unquote(old) == target:
            return None
        if _RESERVED(old) or self._addresses.is_a_new_page(old):
            kept = url.removeprefix(origin_of(url))
            return f"Shopify keeps {kept} for itself. It is now {target}."
        if self.counts["redirects"] >= MOST_REDIRECTS:
            return f"Shopify takes {MOST_REDIRECTS:,} redirects. It is now {target}."
        self.counts["redirects"] += 1
        query = url.partition("?")[2]
        source = f"{old}?{query}" if query else old
        self._add("redirects", (source, target))
        return None
