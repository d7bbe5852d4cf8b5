import asyncio
import random

from spiders.todas.night_watch.room import Room


def test_every_store_gets_its_turn_and_they_never_hold_more_than_the_room():
    async def night(sizes):
        room, held, peaks = Room(1000), {}, []

        async def watch(number, size):
            async with room.taken(size):
                held[number] = min(size, 1000)
                peaks.append(sum(held.values()))
                for _ in range(number % 4):
                    await asyncio.sleep(0)
                del held[number]
                if number % 7 == 0:
                    raise ValueError

        stores = (watch(*each) for each in enumerate(sizes))
        await asyncio.wait_for(asyncio.gather(*stores, return_exceptions=True), 60)
        return peaks

    for seed in range(20):
        sizes = random.Random(seed).choices([0, 10, 300, 900, 5000], k=60)
        peaks = asyncio.run(night(sizes))
        assert len(peaks) == 60
        assert max(peaks) == 1000


def test_a_small_store_does_not_wait_behind_a_large_one():
    async def night():
        room, order = Room(1000), []

        async def watch(size):
            async with room.taken(size):
                order.append(size)
                await asyncio.sleep(0)

        await asyncio.gather(*map(watch, (800, 900, 100)))
        return order

    assert asyncio.run(night()) == [800, 100, 900]
