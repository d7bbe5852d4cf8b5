"""Bounds the products that the stores being watched hold in memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# Each takes about 2 KB.
MOST_PRODUCTS = 200_000


class Room:
    def __init__(self, size: int = MOST_PRODUCTS) -> None:
        self._free = self._size = size
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def taken(self, products: int) -> AsyncIterator[None]:
        """Waits until they fit. A small store does not wait behind a large one."""
        products = min(products, self._size)
        while self._free < products:
            self._freed.clear()
            await self._freed.wait()
        self._free -= products
        try:
            yield
        finally:
            self._free += products
            self._freed.set()
