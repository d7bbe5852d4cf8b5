from itertools import cycle

from kodybot.demo.server import Answer
from kodybot.demo.shopify.faults import MEANT, NEED_A_HEALTHY_NIGHT, STOP_SALES
from kodybot.utils.phrases import translate
from tests.support.english import english_in
from tests.support.stores import errors, found, items, open_shop, states
from tests.support.wire import paths

TOGETHER = (
    "half-price classes-renamed banners one-hidden structured-title",
    "clearance half-sold-out sold-out-bare free-variant home-redesigned languages",
    "one-retired free-product collection-retired collection-to-come choose-first",
    "one-renamed on-request prices-raised subscriptions other-theme",
    "third-retired one-price one-sold-out",
    "nearly-sold-out",
    "terms-page consent-first",
)


def night(cli, **arguments):
    return cli.crawl("todas_night_watch", weekly="no", **arguments)


def test_what_stops_sales_is_an_error_and_what_merchants_mean_is_not(cli, serve):
    """Half of the cases in each theme that needs no browser. The benchmark has all, in three."""
    assert set(" ".join(TOGETHER).split()) == set(MEANT) - {"drawn"}
    themes = cycle(("modern", "classic"))
    shops = {
        name: open_shop(cli, serve, products=6, theme=next(themes), feed=name in TOGETHER)
        for name in (*STOP_SALES, *TOGETHER)
    }
    from_start = STOP_SALES.keys() - NEED_A_HEALTHY_NIGHT
    for changed in (from_start, shops.keys() - from_start):
        for name, shop in shops.items():
            shop.store.faults = set(name.split()) if name in changed else set()
        done = night(cli)
        raised = {name: errors(done, shop) for name, shop in shops.items()}
        assert {name for name in shops if raised[name]} == changed & STOP_SALES.keys()
        # A parked domain has the same page everywhere, so it may also count as empty.
        unnamed = {n for n in changed & STOP_SALES.keys() if STOP_SALES[n] not in raised[n]}
        assert unnamed <= {"parked"}
    assert found(done, shops["nearly-sold-out"]) == {"stock-lost"}
    assert cli.files_holding("drejad och glaserad") == []
    fields = ("message", "evidence", "fix", "reason")
    said = {item.get(name) or "" for item in done.items for name in fields}
    assert {text for text in said if english_in(translate(text, "sv"))} == set()


def test_a_fault_never_becomes_the_norm_unless_it_is_muted(cli, serve):
    faults = ("price-zero", "products-lost", "collection-empty", "price-hundredth")
    shops = [open_shop(cli, serve, products=6) for _ in faults]
    large, everywhere = open_shop(cli, serve, products=520), open_shop(cli, serve, products=25)
    assert not any(item["kind"] == "finding" for item in night(cli).items)
    for shop, fault in zip(
        (*shops, large, everywhere), (*faults, "price-zero", "form-gone"), strict=True
    ):
        shop.store.faults = {fault}
    done = night(cli)
    assert [item["url"] for item in items(done, large)] == [f"{large.url}/products/fat-520"]
    assert "/products/fat-520" in paths(large)

    cli.move_clock(days=30)
    cli.run("findings", "mute", f"{shops[3].url}/products/fat-6", "price-slipped", "--days", "1")
    everywhere.store.faults.clear()
    done = night(cli)
    assert [states(done, shop) for shop in shops[:3]] == [
        {(STOP_SALES[fault], "open")} for fault in faults[:3]
    ]
    assert states(done, everywhere) == {("buy-button-missing", "resolved")}
    cli.move_clock(days=32)
    done = cli.crawl("todas_night_watch", shops[3].url, weekly="no")
    assert states(done, shops[3]) == {("price-slipped", "resolved")}


def test_what_a_script_draws_is_judged_in_the_browser(cli, serve):
    drawn, lost = (open_shop(cli, serve, "drawn", products=2) for _ in range(2))
    lost.store.faults.add("form-gone")
    scripted = open_shop(cli, serve, "price-gone", products=1, theme="scripted")
    done = night(cli)
    assert not items(done, drawn) and not items(done, drawn, "skipped")
    assert found(done, lost) == {"buy-button-missing"}
    assert errors(done, scripted) and "/cdn/theme.js" in paths(scripted)


def test_another_market_is_no_fault_and_hides_none(cli, serve):
    markets = (
        "markets",
        "markets-unpinned",
        "markets-pages-only",
        "markets-pages-only no-meta",
        "markets-pages-only fixed-prices no-meta",
    )
    pairs = [
        [
            open_shop(cli, serve, *market.split(), *stale, feed=True)
            for stale in ((), ["page-price"])
        ]
        for market in markets
    ]
    done = night(cli)
    for healthy, stale in pairs:
        assert not items(done, healthy)
        assert [(i["check"], i["url"]) for i in items(done, stale)] == [
            ("price-differs", f"{stale.url}/products/havsmugg")
        ]


def test_one_bad_answer_alarms_nobody_and_a_refusal_is_not_tried_under_another_name(cli, serve):
    passing = [open_shop(cli, serve, f, feed=True) for f in ("passing-errors", "passing-blanks")]
    silent = open_shop(cli, serve, routes={"/search/suggest.json": lambda seen: None})
    once = {
        "/collections/dukning": Answer(status=503),
        "/products/vas": Answer(status=429),
        "/policies/refund-policy": Answer(status=403),
    }
    busy = open_shop(cli, serve, routes=once)
    done = night(cli)
    assert not any(items(done, shop) for shop in (*passing, busy))
    assert not any(items(done, shop, "skipped") for shop in passing)
    assert found(done, silent) == {"search-broken"}
    assert [paths(busy).count(path) for path in once] == [1, 1, 1]
    [lasting] = items(cli.crawl("todas_night_watch", busy.url, weekly="no"), busy)
    assert (lasting["check"], lasting["url"]) == ("page-broken", f"{busy.url}/collections/dukning")
