"""What a client and the operator see, from real runs to the page in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from kodybot.config import Config
from kodybot.demo.server import Answer
from kodybot.downloader.chromium import find_chromium
from tests.support.stores import open_shop
from tests.support.wire import links, page, paths

WATCH, LINKS = "todas_night_watch", "kody_link_check"


@pytest.fixture
def report(cli):
    """Writes a report and opens it."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(Config.load(cli.env)))
        tab = browser.new_page()

        def report(*site):
            tab.goto(f"file://{cli.run('report', *site, '-o', cli.folder).out.strip()}")
            return tab

        yield report


def shown(tab, selector):
    return [" ".join(text.split()) for text in tab.locator(selector).all_inner_texts()]


def test_five_things_break_and_five_are_resolved(cli, serve, report):
    shop = open_shop(cli, serve, products=6)
    cli.crawl(WATCH, weekly="no")
    assert shown(report(shop.url), ".lead") == ["Nothing to fix was found."]

    shop.store.faults |= {"liquid-error", "noindex", "page-price", "policy-missing", "cart-error"}
    cli.crawl(WATCH, weekly="no")
    tab = report(shop.url)
    assert shown(tab, ".lead") == ["5 things to fix, 1 of them critical."]
    *by_severity, _, new, resolved = map(int, shown(tab, ".tile b"))
    assert (sum(by_severity), new, resolved) == (5, 5, 0)
    assert len(shown(tab, ".finding .case")) == 5

    shop.store.faults.clear()
    states = [item.get("state") for item in cli.crawl(WATCH, weekly="no").items]
    assert states.count("resolved") == 5
    tab = report(shop.url)
    assert shown(tab, ".lead") == ["Nothing to fix was found."]
    assert shown(tab, ".tile.good b") == ["5"] and len(shown(tab, ".row > .good")) == 5


def test_a_shared_dead_link_is_in_the_report_of_whoever_still_has_it(cli, serve, report):
    away = serve({}, name="away.test")
    anna = serve({"/": links(f"{away.url}/old")}, name="anna.galleria.test")
    bo = serve({"/": links(f"{away.url}/old", f"{anna.url}/typo")}, name="bo.galleria.test")
    for site in (anna, bo):
        cli.crawl(LINKS, site=site.url)
    text = report(anna.url).inner_text("body")
    assert "1 thing to fix." in text and "/old" in text
    assert "/typo" not in text and "bo.galleria" not in text

    anna.routes["/"], asked = page("No links"), paths(away)
    cli.crawl(LINKS, site=anna.url)
    text = report(anna.url).inner_text("body")
    assert "Nothing to fix was found." in text and "/old" not in text and paths(away) == asked
    text = report(bo.url).inner_text("body")
    assert "2 things to fix." in text and "/old" in text and "/typo" in text
    assert "anna.galleria.test, bo.galleria.test" in cli.run("report", "galleria.test", code=2).err


def test_of_twenty_clients_the_one_down_and_the_one_unread_stand_out(cli, serve, report):
    shops = [open_shop(cli, serve) for _ in range(20)]
    cli.crawl("todas_health_check")
    down, shut = shops[7], shops[12]
    down.store.faults.add("down")
    shut.routes = {"*": Answer('<script id="anubis_challenge">{}</script>')}
    cli.crawl("todas_health_check")

    tab = report()
    rows = shown(tab, "tbody tr")
    assert rows[0].startswith("127.0.0.9 ") and "1 critical" in rows[0]
    assert rows[1].startswith("127.0.0.14 ") and "could not be read" in rows[1]
    green = [row.locator(".good").count() for row in tab.locator("tbody tr").all()]
    assert green == [0, 0] + [1] * 18
    summary = "Something to fix on 1 of 20 sites. 1 could not be read."
    assert shown(tab, ".lead")[0].startswith(summary) and summary in cli.run("status").out
    assert shown(report(shut.url), ".lead") == ["The site could not be read."]
    assert {line["url"] for line in cli.run("findings", "--json").lines} == {f"{down.url}/"}
