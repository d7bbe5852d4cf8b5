"""What is gone without saying 404, and links that must not be followed."""

from contextlib import closing
from itertools import pairwise

import pytest

from kodybot.demo.server import Answer, redirect
from kodybot.storage.opening import open_state
from kodybot.storage.tables.codai import frontier, origins
from kodybot.storage.tables.core import robots
from tests.support.wire import links, page, pages_of, paths


def found(cli):
    return {result["url"] for result in cli.run("search", "pears", "--json").lines}


def let_pass(config, days):
    """Makes what the crawler knows older, as PostgreSQL's clock cannot be moved."""
    times = (frontier.c.due_at, frontier.c.visited_at, frontier.c.failed_at, origins.c.failed_at)
    with closing(open_state(config)) as state, state.writing() as tx:
        for column in (*times, robots.c.fetched_at):
            tx.execute(column.table.update().values({column: column - days * 86400}))


@pytest.mark.parametrize("task", ["codai_crawler", "codai_recheck"])
def test_a_page_that_fails_for_weeks_leaves_and_can_come_back(cli, serve, task):
    changes = {
        **{status: {"/": Answer(status=status)} for status in (401, 403, 451, 500)},
        "hangs up": {"/": lambda _: None},
        "robots.txt": {"/robots.txt": Answer(status=503)},
        "no host": {},
        "now and then": {"/": Answer(status=500)},
        "well": {},
    }
    sites = {key: serve({"/": page("pears")}, name=f"s{n}.test") for n, key in enumerate(changes)}
    url = {key: f"{site.url}/" for key, site in sites.items()}
    cli.crawl("codai_crawler", *url.values())
    del cli.hosts["s6.test"]
    for day in (40, 52, 64):
        assert found(cli) == set(url.values())
        for key, site in sites.items():
            site.routes |= changes[key]
        if day == 52:
            sites["now and then"].routes["/"] = page("pears")
        cli.move_clock(days=day)
        reasons = {item["url"]: item.get("reason", "") for item in cli.crawl(task).items}
    assert found(cli) == {url["now and then"], url["well"]}
    assert {each for each in reasons if "left the index" in reasons[each]} == {
        *url.values()
    } - found(cli)

    sites[403].routes["/"] = page("pears")
    assert cli.crawl("codai_crawler", url[403]).item["kind"] == "page"


def test_weeks_without_our_own_network_remove_nothing(cli, serve):
    site = serve({"/": page("pears")}, name="a.test")
    cli.crawl("codai_crawler", site.url)
    cli.hosts["*"] = "fails"
    for day in (2, 14, 26):
        cli.move_clock(days=day)
        for task in ("codai_crawler", "codai_recheck"):
            assert "our own DNS" in cli.crawl(task, code=1).item["reason"]
    assert found(cli) == {f"{site.url}/"}


def test_a_dead_site_is_tried_ever_more_rarely_until_it_is_back(cli, serve, database):
    dead = serve({"/": links("/a", "/b"), "/a": page("pears"), "/b": page("ripe pears")})
    cli.crawl("codai_crawler", dead.url)
    dead.routes["/robots.txt"] = Answer(status=500)

    def is_tried(after):
        dead.seen.clear()
        let_pass(database, after)
        cli.crawl("codai_crawler")
        assert paths(dead) in ([], ["/robots.txt"])
        return bool(dead.seen)

    days = {
        0: None,
        2: True,
        2.01: True,
        4: True,
        4.9: False,
        14: True,
        19: False,
        26: True,
        37: False,
    }
    assert [is_tried(day - last) for last, day in pairwise(days)] == [*days.values()][1:]
    assert found(cli) == set()

    del dead.routes["/robots.txt"]
    cli.crawl("codai_crawler", dead.url)
    assert sorted(pages_of(dead)) == ["/", "/a", "/b"] and len(found(cli)) == 2


def test_no_soft_404_enters_and_no_link_that_does_something_is_followed(cli, serve):
    about = (
        "<h1>Page not found</h1><p>A server gives this error when it has no pears at an address."
        " Look for a typing mistake, and redirect the old address if the page has moved.</p>"
    )
    routes = {
        "/missing": page("<p>Try a search for pears.</p>", "Page not found"),
        "/about-404": page(about, "Page not found"),
        "/how-to-logout": page("pears"),
        "/leave": redirect("/logout"),
    }
    actions = ("/?add-to-cart=12", "/cart/change?line=1&amp;quantity=0", "/logout")
    site = serve(routes | {"/": links(*actions, *routes)})
    assert "soft 404" in cli.crawl("codai_crawler", site.url).by_path["/missing"]["reason"]
    assert pages_of(site) == ["/", *routes]
    assert found(cli) == {f"{site.url}/about-404", f"{site.url}/how-to-logout"}

    site.routes["/about-404"] = page("<p>Caută pears.</p>", "Pagina nu a fost găsită", lang="ro")
    cli.crawl("codai_recheck", f"{site.url}/about-404")
    assert found(cli) == {f"{site.url}/how-to-logout"}
