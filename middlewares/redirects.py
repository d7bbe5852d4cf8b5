"""Follows the redirects that a policy allows. Each hop is a new request, checked from the top."""

from scrapy.http import Response

from kodybot.downloader.request import BotRequest
from kodybot.errors import TooManyRedirects, Unread
from kodybot.policy import MAX_REDIRECTS, Redirects
from kodybot.web.responses import REDIRECTS, location
from kodybot.web.urls import origin_of, redact, site_of


class RedirectMiddleware:
    async def process_response(
        self, request: BotRequest, response: Response
    ) -> Response | BotRequest:
        policy, status = request.policy, response.status
        if status not in REDIRECTS or policy.redirects is Redirects.NONE:
            return response
        if not (target := location(response)):
            raise Unread(f"it redirects ({status}), but not to an http or https address", status)
        hops = (*request.hops, (request.url, status))
        if any(target == url for url, _ in hops):
            raise TooManyRedirects("it redirects in a loop", status)
        if len(hops) > MAX_REDIRECTS:
            raise TooManyRedirects(f"it redirects more than {MAX_REDIRECTS} times", status)
        if policy.redirects is Redirects.SAME_SITE and site_of(target) != request.site:
            raise Unread(f"it redirects to another site: {redact(target)}", status)

        carried = ["Accept", "Accept-Language"]
        if origin_of(target) == origin_of(request.url):
            carried += policy.extra_headers
        repeats = request.method != "POST" or status in (307, 308)
        if repeats:
            carried.append("Content-Type")
        hop = request.replace(
            url=target,
            hops=hops,
            method=request.method if repeats else "GET",
            body=request.body if repeats else b"",
            headers={name: request.headers[name] for name in carried if name in request.headers},
        )
        if request.on_redirect:
            hop.headers.update(await request.on_redirect(target))
        return hop
