"""A stand-in for Firecrawl's v2 API, for the real SDK to talk to. It visits no site."""

import json

from kodybot.demo.server import Answer

KEY = "fc-stand-in"


def reply(body, status=200, headers=None, delay=0):
    return Answer(json.dumps(body), status, headers or {}, "application/json", delay)


def error(status, headers=None):
    return reply({"success": False, "error": "It failed. VENDOR_MARKER"}, status, headers)


def scraped(html, url=None, status=200, type_="text/html", delay=0):
    """`url` is where a redirect ended."""
    facts = {"statusCode": status, "contentType": type_, "title": ["A", "B"]}
    data = {"rawHtml": html, "metadata": facts | ({"url": url} if url else {})}
    return reply({"success": True, "data": data}, delay=delay)


def country_of(seen):
    """Where the vendor's browser stands."""
    return json.loads(seen.body).get("location", {}).get("country", "US")


class Firecrawl:
    """Starts the service and points `cli` at it.

    `pages` holds for each address an `Answer`, or a function of the request that gives one.
    `maps` holds the addresses that it lists for each front page.
    """

    def __init__(self, cli, serve, pages, maps=None):
        self.pages, self.maps = pages, maps or {}
        self.site = serve({"/v2/scrape": self._scrape, "/v2/map": self._map})
        self.env = {"FIRECRAWL_API_KEY": KEY, "FIRECRAWL_API_URL": self.site.url}
        cli.env |= self.env

    def calls(self, endpoint="scrape"):
        return [json.loads(s.body) for s in self.site.seen if s.path == f"/v2/{endpoint}"]

    def asked(self, endpoint="scrape"):
        return [call["url"] for call in self.calls(endpoint)]

    def _scrape(self, seen):
        if seen.headers["Authorization"] != f"Bearer {KEY}":
            return error(401)
        answer = self.pages.get(json.loads(seen.body)["url"]) or scraped("Not found", status=404)
        return answer(seen) if callable(answer) else answer

    def _map(self, seen):
        if seen.headers["Authorization"] != f"Bearer {KEY}":
            return error(401)
        call = json.loads(seen.body)
        if (links := self.maps.get(call["url"])) is None:
            return error(500)
        return reply({"success": True, "links": [{"url": url} for url in links[: call["limit"]]]})
