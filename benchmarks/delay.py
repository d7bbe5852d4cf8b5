"""A TCP proxy that puts a database at a distance, and counts the round trips to it."""

import asyncio
import multiprocessing
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _End(asyncio.Protocol):
    """Hands on what it receives. The delay is all on the way to the server."""

    def __init__(self, delay: float = 0, trips: Any = None) -> None:
        self.other: _End | None = None
        self.has_the_word = False
        self._delay, self._trips, self._waiting = delay, trips, deque[bytes]()

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        if self._trips is not None and not self.has_the_word:
            self._trips.value += 1
        self.has_the_word, self.other.has_the_word = True, False
        self._waiting.append(data)
        asyncio.get_running_loop().call_later(self._delay, self._hand_on)

    def connection_lost(self, error: Exception | None) -> None:
        asyncio.get_running_loop().call_later(2 * self._delay, self.other.transport.close)

    def _hand_on(self) -> None:
        self.other.transport.write(self._waiting.popleft())


async def _serve(listener: socket.socket, port: int, delay: float, trips: Any) -> None:
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    while True:
        client, _ = await loop.sock_accept(listener)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        near, far = _End(delay, trips), _End()
        near.other, far.other = far, near
        await loop.create_connection(lambda far=far: far, "127.0.0.1", port)
        await loop.connect_accepted_socket(lambda near=near: near, client)


@contextmanager
def delayed(port: int, delay: float) -> Iterator[tuple[int, Any]]:
    """Its own port, and a counter of round trips."""
    fork = multiprocessing.get_context("fork")
    trips = fork.RawValue("q")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy = fork.Process(target=lambda: asyncio.run(_serve(listener, port, delay, trips)))
        proxy.start()
        try:
            yield listener.getsockname()[1], trips
        finally:
            proxy.kill()
            proxy.join()
