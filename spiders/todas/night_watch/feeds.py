"""The product feeds that are registered for a store."""

from kodybot.policy import Policy
from kodybot.todas.audit import StoreAudit
from kodybot.todas.checks.channels import FEEDS, Feed
from kodybot.todas.shopify import Variant, handle_in
from kodybot.todas.steps.products import compare
from kodybot.utils.phrases import phrase
from kodybot.web import responses
from kodybot.web.encodings import BadEncoding, TooLarge
from kodybot.web.urls import redact
from spiders.todas.night_watch.merchant_feed import BadFeed, as_variant, faults_in, feed_items


async def read_feeds(audit: StoreAudit, policy: Policy) -> None:
    registered = set(map(redact, audit.store.feeds))
    for finding in audit.earlier:
        if finding.check.startswith("feed-") and finding.url not in registered:
            audit.report.close(finding.url, FEEDS)
    for number, url in enumerate(audit.store.feeds, 1):
        if response := await audit.get(url, policy):
            feed = Feed(url)
            if response.status != 200:
                feed.failure = f"It answered {responses.describe(response.status)}."
            else:
                source = phrase("the feed") if number == 1 else phrase(f"feed {number}")
                try:
                    compare(audit, source, _read(audit, feed, response.body).items())
                except TooLarge as error:
                    audit.skip(url, str(error), response.status)
                    continue
            audit.examine(feed)
        elif url in audit.failures:
            audit.examine(Feed(url, audit.failures[url]))


def _read(audit: StoreAudit, feed: Feed, body: bytes) -> dict[str, list[Variant]]:
    stated: dict[str, list[Variant]] = {}
    now = audit.task.runtime.now()
    try:
        for item in feed_items(body):
            feed.items += 1
            for fault in faults_in(item):
                name = item.get("id", "")[:50] or phrase(f"number {feed.items}")
                feed.faults.setdefault(fault, []).append(name)
            if (handle := handle_in(item.get("link", ""))) in audit.products:
                stated.setdefault(handle, []).append(as_variant(item, now))
    except (BadFeed, BadEncoding) as error:
        feed.failure = f"{str(error)[0].upper()}{str(error)[1:]}."
    return stated
