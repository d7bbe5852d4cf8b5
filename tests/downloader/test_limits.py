import gzip
import itertools
import time
import zlib

import brotli

from kodybot.demo.server import Answer
from tests.support.wire import in_turn, page, paths


def sized(size):
    return page("<p>Words</p>").encode().ljust(size)


def encoded(body, encoding):
    return Answer(body, headers={"Content-Encoding": encoding})


def drip():
    while True:
        yield b" "
        time.sleep(0.2)


def outcomes(cli, serve, task, routes):
    sites = {name: serve({"/": route}) for name, route in routes.items()}
    items = {item["url"]: item for item in cli.crawl(task, *(s.url for s in sites.values())).items}
    return {name: items[f"{site.url}/"].get("reason") or "read" for name, site in sites.items()}


def test_a_larger_answer_is_skipped_never_cut(cli, serve):
    found = outcomes(
        cli,
        serve,
        "kody_page",
        {
            "at the limit": Answer(sized(10_000_000)),
            "declared": Answer(sized(10_000_001)),
            "endless": Answer(itertools.repeat(b"x" * 65536)),
            "gzip": encoded(gzip.compress(sized(200_000_000), 1), "gzip"),
            "brotli": encoded(brotli.compress(sized(200_000_000), quality=1), "br"),
        },
    )
    assert found.pop("at the limit") == "read"
    assert set(found.values()) == {"the answer is too large: over 10 MB"}


def test_codai_stops_at_three_megabytes_and_ten_seconds(cli, serve):
    routes = {
        "in": Answer(sized(3_000_000)),
        "over": Answer(sized(3_000_001)),
        "drip": Answer(drip()),
    }
    assert outcomes(cli, serve, "codai_crawler", routes) == {
        "in": "read",
        "over": "the answer is too large: over 3 MB",
        "drip": "timeout: no complete answer within 10 s",
    }


def test_compressed_answers_are_read_and_broken_ones_are_not(cli, serve):
    body = page(" ".join(map(str, range(5000)))).encode()
    found = outcomes(
        cli,
        serve,
        "kody_page",
        {
            "gzip": encoded(gzip.compress(body), "gzip"),
            "deflate": encoded(zlib.compress(body), "deflate"),
            "br": encoded(brotli.compress(body), "br"),
            "long header": Answer(body, headers={"Content-Security-Policy": "x" * 30_000}),
            "not gzip": encoded(body, "gzip"),
            "half a gzip": encoded(gzip.compress(body)[:4000], "gzip"),
            "cut short": Answer([body], headers={"Content-Length": "999999"}),
        },
    )
    assert [name for name in found if found[name] == "read"] == [
        "gzip",
        "deflate",
        "br",
        "long header",
    ]


def test_a_dropped_connection_is_never_silently_asked_again(cli, serve):
    site = serve({"/a": page(), "/b": in_turn(None, Answer(page()))})
    done = cli.crawl("kody_page", f"{site.url}/a", f"{site.url}/b")
    assert "closed the connection" in done.by_path["/b"]["reason"]
    assert paths(site) == ["/robots.txt", "/a", "/b"]


def test_deep_nesting_costs_one_address(cli, serve):
    routes = {depth: page("<div>x" * depth) for depth in (400, 5000, 400_000)}
    for task in ("kody_page", "codai_crawler"):
        found = outcomes(cli, serve, task, routes)
        assert found[400] == "read"
        assert "nested" in found[5000] and "parsing its HTML takes more" in found[400_000]
