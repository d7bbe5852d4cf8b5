import asyncio
import math

from hypothesis import given
from hypothesis import strategies as st

from kodybot.codai.check_queue import MOST_OF_A_SITE, CheckQueue
from kodybot.errors import StorageError, Unread

URLS = [f"https://{site}.test/{path}" for site in "ab" for path in "xyz"]


def queue_with_log(outcome=None):
    log = []

    async def verify(url):
        log.append(url)
        await asyncio.sleep(0)
        if isinstance(outcome, StorageError):
            raise outcome
        return outcome

    return CheckQueue(verify), log


@given(st.lists(st.tuples(st.sampled_from(URLS), st.booleans()), min_size=1))
def test_each_page_is_verified_once_and_those_still_awaited_go_first(asked):
    async def run():
        queue, log = queue_with_log()
        await asyncio.wait([queue.check(url, 0, math.inf if waits else 0) for url, waits in asked])
        return log

    log, awaited = asyncio.run(run()), {url for url, waits in asked if waits}
    assert sorted(log) == sorted(dict(asked))
    for site in ("a.test", "b.test"):
        order = [url not in awaited for url in log if site in url]
        assert order == sorted(order)


def test_a_failed_check_stands_for_those_who_accept_one_that_old():
    async def run():
        queue, log = queue_with_log(failure := Unread("it answered 500", 500))
        for since, downloads in ((0, 1), (0, 1), (math.inf, 2)):
            assert await queue.check(URLS[0], since, 0) is failure and len(log) == downloads

    asyncio.run(run())


def test_the_queue_has_an_end_and_outlives_a_storage_failure():
    async def run():
        queue, log = queue_with_log(StorageError("gone"))
        checks = [queue.check(f"{URLS[0]}{n}", 0, 0) for n in range(MOST_OF_A_SITE + 1)]
        *failed, refused = await asyncio.gather(*checks, return_exceptions=True)
        assert {type(each) for each in failed} == {StorageError} and "too many" in refused.reason
        await asyncio.wait([queue.check(log[0], 0, 0)])
        assert len(log) == MOST_OF_A_SITE + 1

    asyncio.run(run())
