"""Every spider against one set of badly behaved servers."""

import gzip
import time
from datetime import UTC, datetime
from functools import cache

import pytest

from kodybot.codai import index
from kodybot.codai.items import IndexedPage
from kodybot.config import Config
from kodybot.demo.server import Answer, redirect
from kodybot.policy import Robots
from kodybot.storage.opening import open_index
from kodybot.tasks.loader import all_tasks
from tests.support.wire import page
from tests.support.woocommerce import KEYS

ENTITIES = (
    '<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">'
    + "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    + "]><rss><channel><item><title>&e9;</title><link>&e9;</link></item></channel></rss>"
)
MOST_MEGABYTES = 500


@cache
def bomb():
    return gzip.compress(b" " * 300_000_000, 1)


def drip():
    while True:
        yield b" "
        time.sleep(0.5)


def endless():
    while True:
        yield b"<p>x</p>" * 8192


def unreadable():
    """Answers that give no task a page."""
    return {
        "dripping": lambda seen: Answer(drip()),
        "endless": lambda seen: Answer(endless()),
        "truncated": lambda seen: Answer([b"<html><p>x"], headers={"Content-Length": "9999"}),
        "bad-length": lambda seen: Answer([b"<p>x"], headers={"Content-Length": ["4", "3"]}),
        "bad-encoding": Answer(page("x"), headers={"Content-Encoding": "gzip"}),
        "bomb": Answer(bomb(), headers={"Content-Encoding": "gzip"}),
        "loop": lambda seen: redirect(seen.path),
        "bad-location": redirect("http://["),
        "hang-up": lambda seen: None,
    }


def odd():
    """Answers that arrive whole, at every address, but are not what was due."""
    return {
        "html": page(
            "Welcome",
            head='<script type="application/ld+json">{"offers": 7, "@graph": [[]]}</script>',
        ),
        "wrong-shape": Answer(
            '{"products": {"a": [1]}, "ucp": 3, "data": [], "resources": null}',
            type="application/json",
        ),
        "deep-json": Answer("[" * 10_000 + "]" * 10_000, type="application/json"),
        "deep-html": page("<div>x" * 10_000),
        "entities": Answer(ENTITIES, type="application/xml"),
        "bytes": Answer(bytes(range(256)) * 20, type="text/html; charset=nonsense"),
        "blåbær": page("Blåbær"),
    }


def arguments_for(name, cli, urls):
    text = cli.folder / "text.md"
    text.write_text("Vikt: 1,2 kg\n\n" + "\n".join(f"[link]({url})" for url in urls))
    if all_tasks()[name].policy.robots is Robots.OWNER:
        cli.run("sites", "add", *urls, "--bot", "todas", "--status", "connected")
        cli.env |= KEYS
    if name in ("codai_search", "codai_recheck"):
        with open_index(Config.load(cli.env)).writing() as tx:
            tx.now -= 10 * 86400
            common = dict(status=200, title="Ferry", language="en", published_at=None)
            pages = [
                IndexedPage(url=url, final_url=url, text=f"Ferry {url}", **common) for url in urls
            ]
            index.put(tx, list(map(index.analyse, pages)))
    if name == "kody_page_check":
        cli.run("sites", "add", *urls, "--bot", "kody")
    return {
        "codai_search": {"query": "ferry", "max_age": 0, "limit": 20},
        "kody_page_check": {},
        "todas_fact_check": {"url": " ".join(urls), "text": text},
        "todas_link_check": {"url": urls[0], "text": text},
        "todas_offpage": {"url": " ".join(urls), "client": "client.example"},
        "todas_night_watch": {"weekly": "no"},
    }.get(name, {"url": " ".join(urls)})


@pytest.mark.parametrize("name", all_tasks())
def test_a_bad_server_costs_its_own_address_with_a_reason(cli, serve, authority, name):
    def site(kind, routes, **options):
        host = f"{kind}.test".encode("idna").decode()
        return (
            serve({"/robots.txt": Answer(status=404), **routes}, name=host, tls=True, **options).url
            + "/"
        )

    long_ago = {
        "not_before": datetime(2020, 1, 1, tzinfo=UTC),
        "not_after": datetime(2021, 1, 1, tzinfo=UTC),
    }
    broken = [site(kind, {"/": route}) for kind, route in unreadable().items()]
    broken.append(site("expired", {}, certificate=authority.issue_cert("expired.test", **long_ago)))
    urls = broken + [site(kind, {"*": route}) for kind, route in odd().items()]
    arguments = arguments_for(name, cli, urls)
    if name == "todas_migration":
        # It takes one store at a time, and has failed if it could move nothing.
        for run in [cli.start_crawl(name, url) for url in urls]:
            done = run.wait(code=1, timeout=400)
            assert done.err and "Traceback" not in done.err and "Failed on" not in done.err
        return
    cli.fresh = True
    cli.env["TEST_PEAK_FILE"] = str(peak := cli.folder / "peak")
    done = cli.start_crawl(name, **arguments).wait(timeout=400)

    assert "Traceback" not in done.err and "ERROR: Failed on" not in done.err
    assert int(peak.read_text()) < MOST_MEGABYTES * 1024
    for item in done.items:
        assert item["kind"] != "skipped" or (
            item["reason"] and "kodybot failed" not in item["reason"]
        )
    told_of = {item["url"].split("/")[2] for item in done.items if "//" in item["url"]}
    assert told_of >= {url.split("/")[2] for url in broken}
    assert not [item for item in done.items if item["kind"] == "page" and item["url"] in broken]
