"""Reads robots.txt before anything else on an origin, and holds every request to it."""

from kodybot.downloader.request import BotRequest
from kodybot.downloader.runtime import Component
from kodybot.errors import RobotsDisallowed, RobotsUnavailable, SiteUnavailable
from kodybot.policy import CrawlDelay, Robots
from kodybot.policy.bots import FailedRobots
from kodybot.storage.ledger import NOT_APPLICABLE, ON_MANDATE, UNREADABLE
from kodybot.storage.robots import Key
from kodybot.utils.phrases import phrase
from kodybot.web.urls import origin_of

LONGEST_CRAWL_DELAY = 60


class RobotsMiddleware(Component):
    async def process_request(self, request: BotRequest) -> None:
        policy = request.policy
        if policy.robots is Robots.IGNORE:
            request.robots_rule = NOT_APPLICABLE
            return
        if policy.robots is Robots.OWNER and request.on_own_host:
            request.robots_rule = ON_MANDATE
            return

        key = Key(origin_of(request.url), request.token)
        reading = await self.runtime.robots.reading(key, policy, request.gap)
        if reading.failure:
            if policy.bot.failed_robots is FailedRobots.CLOSES_SITE:
                raise RobotsUnavailable(
                    f"robots.txt could not be read ({reading.failure}), "
                    "so the site is left alone until it answers",
                    ending=reading.ending,
                )
            request.robots_rule = f"{UNREADABLE} ({reading.failure})"
            return
        rule = reading.rules.deciding_rule(request.url)
        if rule and not rule.allows:
            what = (
                phrase(f"the redirect's target {request.recorded_url}")
                if request.hops
                else phrase("it")
            )
            raise RobotsDisallowed(f"robots.txt closes {what} to {request.token} ({rule})")
        request.robots_rule = str(rule or reading.without_rule)
        request.gap = max(request.gap, _delay(policy.crawl_delay, reading.rules.crawl_delay))


def _delay(mode: CrawlDelay, seconds: float) -> float:
    if mode is CrawlDelay.IGNORE:
        return 0
    if mode is CrawlDelay.UP_TO_10:
        return min(seconds, 10)
    if seconds > LONGEST_CRAWL_DELAY:
        raise SiteUnavailable(
            f"robots.txt asks for a Crawl-delay of {seconds:g} s, "
            f"and we wait {LONGEST_CRAWL_DELAY} s at most"
        )
    return seconds
