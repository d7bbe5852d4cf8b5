"""One store's migration: read what is not read yet, then write the files from the database."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError

from kodybot.errors import Unread
from kodybot.items.base import Item
from kodybot.tasks.base import Task
from kodybot.todas import watched
from kodybot.utils.files import writing_to
from kodybot.web.urls import resolve
from spiders.todas.migration import migrated
from spiders.todas.migration.export import Export
from spiders.todas.migration.items import MigrationTotals
from spiders.todas.migration.records import Category, Product, Term, Variation, Variations, parse
from spiders.todas.migration.settings import category_addresses, read_settings
from spiders.todas.migration.variants import position_of
from spiders.todas.migration.visitor import Visitor
from spiders.todas.migration.woocommerce import PRODUCTS, Api, Closed

RESUMED_WITHIN = 24 * 3600
"""Older prices and stock counts are read again."""

_MOST_FAILURES_IN_A_ROW = 3
# What was read with fewer fields is read again: it may lack that a product has a password.
_FIELDS = sorted(Product.model_fields)


class MigrationJob:
    def __init__(self, task: Task, api: Api, store: str, folder: Path) -> None:
        self._task, self._api, self._store, self._folder = task, api, store, folder
        self._state, self._key = task.runtime.state, watched.Key(task.name, store)
        self._progress: watched.Notes = {}
        self._visitor = Visitor(api)
        self._terms: dict[int, dict[str, str]] = {}

    async def run(
        self, unit: str | None, category_base: str | None, add_tax: bool | None
    ) -> MigrationTotals:
        self._progress = await self._state.run(watched.load, self._key)
        resumed = self._progress.get("started", 0) > self._task.runtime.now() - RESUMED_WITHIN
        resumed &= self._progress.get("fields") == _FIELDS
        if not resumed:
            await self._start_over()
        await self._read_products()
        count = await self._state.run(migrated.count, self._store)
        is_doubtful = self._progress.get("shifted") or self._progress["total"] not in (None, count)
        if is_doubtful and not self._progress.get("again"):
            await self._start_over()
            self._progress["again"] = True
            await self._read_products()
        settings = await read_settings(self._api, unit, add_tax)
        categories, in_store = await self._api.all(Category, f"{PRODUCTS}/categories")
        addresses = await category_addresses(self._api) if category_base is None else {}
        await self._read_variations()
        with (
            writing_to(self._folder),
            closing(Export(self._store, self._folder, settings)) as export,
        ):
            async for rows in self._stored():
                for row in rows:
                    export.survey(row.url, Product.model_validate(row.product))
            export.plan(categories, addresses, category_base)
            finished = await self._write_products(export)
            await self._keep(export.categories())
            export.counts.update(categories=len(categories), categories_in_store=in_store)
            await self._keep((*export.store(), *self._doubts(export)))
            files = export.publish()
        counts: dict[str, Any] = dict(export.counts)
        totals = MigrationTotals(
            url=self._store,
            **counts,
            products_in_store=self._progress["total"],
            resumed=resumed,
            files=list(map(str, files)),
        )
        pairs = [
            (totals.products, totals.products_in_store or totals.products),
            (totals.variations, totals.variations_in_store),
            (totals.categories, totals.categories_in_store),
        ]
        totals.complete = finished and not self._progress["shifted"]
        totals.complete &= all(read == total for read, total in pairs)
        if finished:
            await self._state.run(watched.save, (self._key, watched.Notes()))
        return totals

    async def _start_over(self) -> None:
        await self._state.run(migrated.clear, self._store)
        self._progress = dict(started=self._task.runtime.now(), page=1, total=None, fields=_FIELDS)

    async def _read_products(self) -> None:
        async for number, page in self._api.pages(Product, PRODUCTS, self._progress["page"]):
            products = [*filter(None, map(_product, page.records))]
            await self._visitor.compare(products)
            # A product that is deleted meanwhile shifts the pages, and another slips between two
            # of them while the count still adds up.
            before, last = self._progress, str(page.records[-1].get("id")) if page.records else ""
            moved = number == before["page"] and before.get("last", last) != last
            shifted = before.get("shifted") or moved or before["total"] not in (None, page.total)
            self._progress |= dict(page=number, total=page.total, last=last, shifted=shifted)
            # In one transaction, while the next request waits for its turn.
            self._state.submit(migrated.add, (self._store, [*map(self._row, products)]))
            self._state.submit(watched.save, (self._key, dict(self._progress)))
        await self._state.run(watched.save, (self._key, self._progress))

    def _row(self, product: Product) -> migrated.Row:
        url = resolve(product.permalink or f"?p={product.id}", self._store) or self._store
        kept = product.model_dump(exclude_defaults=True)
        has_variations = product.type.startswith("variable")
        return migrated.Row(product.id, url, kept, None if has_variations else {})

    async def _read_variations(self) -> None:
        failures = 0
        async for rows in self._stored(only_unfinished=True):
            for row in rows:
                try:
                    route = f"{PRODUCTS}/{row.product_id}/variations"
                    records, total = await self._api.all(Variation, route)
                    await self._name_values(Product.model_validate(row.product), records)
                except Unread as unread:
                    if (failures := failures + 1) >= _MOST_FAILURES_IN_A_ROW:
                        raise
                    await self._task.skip(row.url, unread.reason, unread.status)
                    continue
                failures = 0
                kept = Variations(records=records, total=total).model_dump(exclude_defaults=True)
                self._state.submit(migrated.replace, (self._store, [row._replace(variations=kept)]))
        # Jobs in one batch run in no set order, so the last of these is waited for.
        await self._state.run(migrated.replace, (self._store, list[migrated.Row]()))

    async def _name_values(self, product: Product, variations: list[Variation]) -> None:
        """Where an attribute's slug is not ASCII, the API gives its values' slugs for names."""
        for position, attribute in enumerate(product.attributes):
            values = [
                each
                for variation in variations
                for each in variation.attributes
                if each.option and position_of(each, product.attributes) == position
            ]
            given, slug = {each.option for each in values}, unquote(attribute.slug)
            if attribute.id and not (slug.isascii() and (slug or given <= {*attribute.options})):
                names = await self._term_names(attribute.id)
                for each in values if given <= names.keys() else ():
                    each.option = names[each.option]

    async def _term_names(self, attribute: int) -> dict[str, str]:
        if attribute not in self._terms:
            terms: list[Term] = []
            with suppress(Closed):
                terms, _ = await self._api.all(Term, f"{PRODUCTS}/attributes/{attribute}/terms")
            self._terms[attribute] = {unquote(term.slug): term.name for term in terms}
        return self._terms[attribute]

    async def _write_products(self, export: Export) -> bool:
        """Whether every product's variations had been read."""
        finished = True
        async for rows in self._stored():
            items: list[Item] = []
            for _, url, product, kept in rows:
                finished &= kept is not None
                variations = None if kept is None else Variations.model_validate(kept)
                items += export.product(url, Product.model_validate(product), variations)
            await self._keep(items)
        return finished

    def _doubts(self, export: Export) -> Iterable[Item]:
        counts = export.counts
        for name, total in (
            ("products", self._progress["total"]),
            ("categories", counts["categories_in_store"]),
        ):
            if total != counts[name]:
                check = "total-missing" if total is None else "count-differs"
                said = "no X-WP-Total" if total is None else f"{total:,}"
                evidence = f"{counts[name]:,} were read, and the store says {said}."
                yield from export.findings(
                    self._store, f"The number of {name}", [(check, evidence)]
                )
        if self._progress["shifted"]:
            loss = ("count-differs", "The catalogue changed while it was read, both times.")
            yield from export.findings(self._store, "The list of products", [loss])
        if self._visitor.is_shut_out:
            loss = ("visitor-view-closed", "Its Store API is closed.")
            yield from export.findings(self._store, "The store", [loss])

    async def _stored(self, only_unfinished: bool = False) -> AsyncIterator[list[migrated.Row]]:
        after = migrated.After(self._store, 0, only_unfinished)
        while rows := await self._state.run(migrated.next_rows, after):
            yield rows
            after = after._replace(product_id=rows[-1].product_id)

    async def _keep(self, items: Iterable[Item]) -> None:
        await asyncio.gather(*map(self._task.keep, items))


def _product(record: dict[str, Any]) -> Product | None:
    try:
        return Product.model_validate(record)
    except ValidationError as error:
        known = {name: record.get(name) for name in ("id", "name", "permalink")}
        why = f"its field {error.errors()[0]['loc'][0]} is malformed"
        return parse(Product, known | {"unreadable": why})
