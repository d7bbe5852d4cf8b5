"""Stand-ins for GitHub's API, Google's status page and Shopify's theme store."""

import json
import time
from urllib.parse import parse_qsl

from kodybot.config import Config
from kodybot.demo.server import Answer, redirect
from kodybot.storage import registry
from kodybot.storage.opening import open_state
from kodybot.todas import store_notes
from tests.support.wire import page


def as_json(data, status=200, **headers):
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Answer(json.dumps(data), status, named, "application/json")


def feed(*titles, **headers):
    items = "".join(
        f"<item><title>{title}</title><link>/news/{title}</link><guid>{title}</guid>"
        "<pubDate>Thu, 03 Dec 2026 10:00:00 GMT</pubDate>"
        "<description>&lt;p&gt;About it&lt;/p&gt;</description></item>"
        for title in titles
    )
    body = (
        f'<?xml version="1.0"?><rss version="2.0"><channel><title>N</title>{items}</channel></rss>'
    )
    return Answer(body, headers=headers, type="application/rss+xml")


class GitHub:
    """Every repository has the releases v1 to v`latest`."""

    def __init__(self, latest):
        self.latest, self.remaining = latest, 60

    def __call__(self, seen):
        path, _, query = seen.path.partition("?")
        if not path.startswith("/repos/"):
            return as_json({"message": "Not Found"}, 404)
        asked, etag = dict(parse_qsl(query)), f'W/"{self.latest}"'
        size, number = min(int(asked.get("per_page", 30)), 100), int(asked.get("page", 1))
        headers = {"x_ratelimit_reset": int(time.time()) + 1800, "ETag": etag}
        if not self.remaining:
            return as_json({"message": "Rate limit"}, 403, x_ratelimit_remaining=0, **headers)
        if seen.headers["If-None-Match"] == etag:
            return Answer(status=304)
        self.remaining -= 1
        ids = range(self.latest, 0, -1)
        if number * size < len(ids):
            following = f"http://{seen.headers['Host']}{path}?per_page={size}&page={number + 1}"
            headers["Link"] = f'<{following}>; rel="next"'
        releases = [
            {"id": n, "tag_name": f"v{n}", "name": None, "body": None, "draft": False}
            for n in ids[(number - 1) * size : number * size]
        ]
        return as_json(releases, x_ratelimit_remaining=self.remaining, **headers)


def theme_pages(slug, version):
    notes = (
        f'<div id="ReleaseNotes"><div><div><h3>Version {version}</h3><span>•</span>'
        "<span> December 3, 2026</span></div><div><p>Faster.</p></div></div></div>"
    )
    preset = f"/themes/{slug}/presets/{slug}"
    return {f"/themes/{slug}": redirect(preset, 302), preset: page(f"<p>Version 99</p>{notes}")}


def store_with_theme(cli, url, name, version, theme_store_id=887, status="connected"):
    """As the night watch leaves it."""
    database = open_state(Config.load(cli.env))
    with database.writing() as tx:
        registry.save(tx, registry.Entry("store", url, status=status))
        theme = store_notes.Theme(name, version, theme_store_id)
        store_notes.save(tx, [(url, {"theme": theme._asdict()})])
    database.close()
