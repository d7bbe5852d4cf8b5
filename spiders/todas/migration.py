from collections.abc import AsyncIterator

from kodybot.items.findings import Finding
from kodybot.items.migration import MigratedCategory, MigratedProduct, MigrationTotals
from kodybot.migration.task import MigrationTask
from kodybot.migration.woocommerce import API


class Migration(MigrationTask):
    """Reads a WooCommerce store's products and writes the files that Shopify imports."""

    name = "todas_migration"
    policy = API.but(keeps=(MigratedProduct, MigratedCategory, MigrationTotals, Finding))

    def visit(self, url: str) -> AsyncIterator[MigrationTotals]:
        return self.migrate(url)
