import os
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from kodybot.errors import Failure, Unread, WrongCall
from kodybot.items.findings import Finding
from kodybot.storage.locks import locked
from kodybot.tasks import arguments
from kodybot.todas.store import StoreTask
from kodybot.web.urls import authority_of
from spiders.todas.migration.items import MigratedCategory, MigratedProduct, MigrationTotals
from spiders.todas.migration.job import MigrationJob
from spiders.todas.migration.woocommerce import API, Api, home_of


class Migration(StoreTask):
    """Reads a WooCommerce store's products and writes the files that Shopify imports."""

    name = "todas_migration"
    policy = API.but(keeps=(MigratedProduct, MigratedCategory, MigrationTotals, Finding))
    # WordPress may stand in a folder, and the old store on another of the store's hosts.
    whole_store = False

    class Arguments(arguments.Arguments):
        may_be_empty = frozenset({"category_base"})

        out: Path | None = None
        weight_unit: Literal["kg", "g", "lbs", "oz"] | None = None
        category_base: str | None = None
        add_tax: bool | None = None
        auth: Literal["header", "query"] = "header"

    args: Arguments

    def visit(self, url: str) -> AsyncIterator[MigrationTotals]:
        return self.migrate(url)

    def prepare(self) -> None:
        named = self.queued()
        if self.total != 1:
            raise WrongCall(
                f"{self.name} needs the one store that the keys are for: -a url=ADDRESS"
            )
        super().prepare()
        self.api = Api(self, named[0], keys_in_query=self.args.auth == "query")
        name = authority_of(named[0]).replace(":", "-")
        out = self.args.out or self.runtime.config.folder("migrations", name)
        self.folder: Path = out.expanduser().absolute()
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder.is_dir() and os.access(self.folder, os.W_OK)):
            raise Failure(f"Cannot write to the folder {self.folder}.")

    async def migrate(self, url: str) -> AsyncIterator[MigrationTotals]:
        store = home_of(url)
        try:
            # A killed run's lock runs out within seconds, and a live one must finish first.
            async with locked(self.runtime.state, f"{self.name} {store}"):
                job = MigrationJob(self, self.api, store, self.folder)
                args = self.args
                totals = await job.run(args.weight_unit, args.category_base, args.add_tax)
        except Unread as unread:
            self.logger.error("Stopped: %s. The next run goes on from here.", unread.reason)
            raise
        if not totals.complete:
            self.logger.error("Not everything was read: %s.", totals.summary())
        yield totals
