"""Writes a migration's files one product at a time, and counts what goes where."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from kodybot.items.base import Item
from kodybot.items.findings import Finding
from kodybot.web.urls import origin_of, path_of, resolve
from spiders.todas.migration.items import MigratedCategory, MigratedProduct
from spiders.todas.migration.records import Category, Product, Variations
from spiders.todas.migration.sheets import Sheet
from spiders.todas.migration.shopify import COLUMNS, Converted, convert

MOST_REDIRECTS = 100_000

_RESERVED = re.compile(
    r"/(?:|products|collections|collections/all|(?:apps|application|carts?|orders|services|shop)"
    r"(?:/.*)?)",
    re.IGNORECASE,
).fullmatch
_CATEGORY_BASES = {"produkt": "produkt-kategori", "vare": "vare-kategori"}
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ß": "ss", "_": "-"})
_SHEETS = {
    "products": COLUMNS,
    "redirects": ("Redirect from", "Redirect to"),
    "categories": ("Handle", "Title", "Parent", "Tag", "Description", "Image"),
    "left-out": ("Severity", "Check", "Address", "What", "Detail", "Fix"),
}


class Export:
    def __init__(self, store: str, folder: Path, unit: str) -> None:
        self.counts: Counter[str] = Counter()
        self._store, self._unit = store, unit
        self._sheets = {name: Sheet(folder, name, columns) for name, columns in _SHEETS.items()}
        self._handles: set[str] = set()
        self._product_base = ""

    def product(self, url: str, product: Product, variations: Variations | None) -> Iterator[Item]:
        handle = self._handle("products", product.slug or product.name, product.id)
        if variations is None:
            result = Converted().lose("variations-unread", "The store did not give them.")
        else:
            result = convert(product, variations.records, handle, self._unit)
        variations = variations or Variations(total=len(product.variations))
        if variations.records and len(variations.records) != variations.total:
            read = len(variations.records)
            result.lose("count-differs", f"{read} of {variations.total} variations were read.")
        if escaped := self._sheets["products"].add(result.rows):
            result.lose("formula-escaped", " | ".join(escaped))
        if result.rows and product.status == "publish":
            self._product_base = self._product_base or path_of(url).rstrip("/").split("/")[-2:][0]
            if refusal := self._redirect(url, f"/products/{handle}"):
                result.lose("redirect-refused", refusal)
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
        for check, evidence in result.losses:
            yield self.finding(url, f"“{product.name[:120]}” (id {product.id})", check, evidence)

    def categories(self, categories: list[Category], base: str | None) -> Iterator[Item]:
        """After the products, whose addresses tell the store's language."""
        if base is None and categories:
            base = _CATEGORY_BASES.get(self._product_base, "product-category")
            yield self.finding(self._store, "The store", "category-base-assumed", f"/{base}/NAME")
        by_id = {category.id: category for category in categories}
        for category in categories:
            line = [category]
            while (parent := by_id.get(line[0].parent)) and len(line) < 20:
                line.insert(0, parent)
            path = "/".join(filter(None, ((base or "").strip("/"), *(c.slug for c in line))))
            url = resolve(f"./{path}/", self._store) or self._store
            handle = self._handle("collections", category.slug or category.name, category.id)
            parent_name = line[-2].name if len(line) > 1 else ""
            image = category.image.src if category.image else ""
            tag = category.name.replace(", ", " ").replace(",", ".")
            cells = (handle, category.name, parent_name, tag, category.description, image)
            self._sheets["categories"].add([dict(zip(_SHEETS["categories"], cells, strict=True))])
            yield MigratedCategory(
                url=url,
                id=category.id,
                title=category.name,
                handle=handle,
                parent=parent_name or None,
                images=[image] if image else [],
            )
            if refusal := self._redirect(url, f"/collections/{handle}"):
                yield self.finding(url, f"“{category.name[:120]}”", "redirect-refused", refusal)

    def finding(self, url: str, subject: str, check: str, evidence: str) -> Finding:
        severity, message, fix = _losses()[check]
        message = f"{subject} {message}"
        cells = (severity, check, url, message, evidence, fix)
        self._sheets["left-out"].add([dict(zip(_SHEETS["left-out"], cells, strict=True))])
        return Finding(
            url=url, check=check, severity=severity, message=message, evidence=evidence, fix=fix
        )

    def publish(self) -> list[Path]:
        return [path for sheet in self._sheets.values() for path in sheet.publish()]

    def close(self) -> None:
        for sheet in self._sheets.values():
            sheet.close()

    def _handle(self, kind: str, name: str, id_: int) -> str:
        """Rows with one handle become one product, so each gets its own."""
        letters = normalize("NFKD", unquote(name).lower().translate(_LETTERS))
        letters = normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", letters))
        handle = "-".join(re.findall(r"\w+", letters))[:200] or str(id_)
        while f"{kind}/{handle}" in self._handles:
            handle += f"-{id_}"
        self._handles.add(f"{kind}/{handle}")
        return handle

    def _redirect(self, url: str, target: str) -> str | None:
        """Why Shopify would not take it, if so."""
        old = path_of(url).rstrip("/") or "/"
        if _RESERVED(old):
            return (
                f"Shopify keeps {url.removeprefix(origin_of(url))} for itself. It is now {target}."
            )
        if old == target:
            return None
        if self.counts["redirects"] >= MOST_REDIRECTS:
            return f"Shopify takes {MOST_REDIRECTS:,} redirects. It is now {target}."
        self.counts["redirects"] += 1
        query = url.partition("?")[2]
        source = f"{old}?{query}" if query else old
        self._sheets["redirects"].add([{"Redirect from": source, "Redirect to": target}])
        return None


@cache
def _losses() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("losses.toml").read_text("utf-8"))
