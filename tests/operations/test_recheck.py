"""Pinned pages, and a finding that is checked again."""

from kodybot.demo.server import Answer
from tests.support.stores import errors, open_shop
from tests.support.wire import links, page, paths


def listed(cli, *options):
    return {(f["url"], f["check"]): f for f in cli.run("findings", *options, "--json").lines}


def test_pinned_pages_and_advert_targets_are_read_every_night(cli, serve):
    unlisted = {
        "/collections/varen": page(f"<h1>Våren</h1><p>{'Nya glasyrer för våren. ' * 20}</p>"),
        "/collections/varen/products.json": '{"products": []}',
    }
    shop = open_shop(cli, serve, products=250, routes=unlisted, status="trial")
    best, advertised = (f"/products/{shop.store.products[n].handle}" for n in (7, 9))
    pins = (
        f"{best}/?variant=1",
        "/products/gone/",
        "/collections/gone",
        "/collections/varen",
        "/pages/rea",
    )
    said = cli.run("sites", "set", shop.url, *(f"--pin={each}" for each in pins)).out
    assert "4 pinned pages" in said and f"Added: kody advert  {shop.url}/pages/rea" in said
    advert = f"{shop.url}/collections/all{advertised}?utm_source=x"
    cli.run("sites", "add", advert, "--bot", "kody", "--as", "advert")
    for _ in range(2):
        shop.seen.clear()
        done = cli.crawl("todas_night_watch", weekly=False)
        assert [paths(shop).count(each) for each in (best, advertised, "/pages/rea")] == [1, 1, 0]
        assert errors(done, shop) == {"page-broken"}
    empty = listed(cli)[f"{shop.url}/collections/varen", "collection-empty"]
    assert "watched every night" in empty["evidence"]
    assert "Still open" in cli.run("findings", "recheck", f"{shop.url}/products/gone").out
    cli.crawl("todas_audit", shop.url)
    broken = {url for url, _ in listed(cli, "--check", "page-broken")}
    assert broken == {f"{shop.url}/{kind}/gone" for kind in ("products", "collections")}
    cli.run("audit")


def test_each_kind_of_finding_stays_until_it_is_mended_and_little_else_is_asked(cli, serve):
    faults = ("page-price", "robots-google", "feed-field", "cart-error", "policy-missing")
    shop = open_shop(
        cli, serve, *faults, "collection-error", "liquid-error", products=40, feed=True
    )
    cli.crawl("todas_night_watch", weekly=False)
    found = listed(cli, "--severity", "warning")
    numbers = {check: each["id"] for (_, check), each in found.items()}
    assert len(numbers) == 7
    everywhere = numbers.pop("theme-error")
    assert cli.run("findings", "recheck", *numbers.values()).out.count("Still open") == len(numbers)
    pages = {key: each["pages"] for key, each in listed(cli, "--severity", "warning").items()}
    assert pages == {key: each["pages"] for key, each in found.items()}

    shop.store.faults.clear()
    shop.seen.clear()
    [url] = [url for url, check in found if check == "price-differs"]
    said = cli.run("findings", "recheck", url).out
    assert said.count("Resolved: no.") == 2 and "It is still open on" in said
    assert [p for p in paths(shop) if p.startswith("/products/")] == [url.removeprefix(shop.url)]
    assert len(shop.seen) <= 5 and all("(Nattvakt;" in each.agent for each in shop.seen)
    numbers.pop("price-differs")
    purchase = numbers.pop("add-to-cart-failed")
    assert cli.run("findings", "recheck", everywhere, *numbers.values()).out.count("Resolved") == 5
    assert not any("/cart" in each for each in paths(shop))
    assert cli.run("findings", "recheck", purchase).out.startswith("Resolved")
    assert "resolved already" in cli.run("findings", "recheck", purchase, code=2).err
    cli.run("audit")


def test_a_fault_that_only_the_other_pages_gave_away_stays_open_on_one(cli, serve):
    open_shop(cli, serve, "product-to-login", products=6, status="trial")
    cli.crawl("todas_night_watch", weekly=False)
    [(url, _)] = listed(cli, "--check", "page-redirects")
    assert cli.run("findings", "recheck", url).out.startswith("Still open")


def test_a_store_that_opens_again_is_read_and_one_that_refuses_is_not_known(cli, serve):
    shop = open_shop(cli, serve, "password")
    cli.crawl("todas_health_check")
    shop.store.faults.clear()
    shop.routes["/"] = Answer(status=403)
    said = cli.run("findings", "recheck", 1).out
    assert said.startswith("Not known") and "403" in said
    del shop.routes["/"]
    assert cli.run("findings", "recheck", 1).out.startswith("Resolved")
    assert "All is in order." in cli.run("status").out


def test_a_dead_link_is_looked_for_on_its_page_and_not_asked_twice_in_a_week(cli, serve):
    away = serve({})
    outside = (f"{away.url}/removed", f"{away.url}/kept")
    site = serve({"/": links("/a"), "/a": links(*outside, "/back")})
    cli.crawl("kody_link_check", site=site.url)
    cli.crawl("kody_destination_check", f"{site.url}/ad")
    site.routes |= {"/a": links(outside[1], "/back", f"{away.url}/new")}
    site.routes |= {"/back": page("Back"), "/ad": page("An offer " * 50)}
    site.seen.clear()
    asked = len(away.seen)
    said = cli.run("findings", "recheck", f"{site.url}/a", f"{site.url}/ad").out
    assert said.count("Resolved") == 3 and "once a week" in said and len(away.seen) == asked
    assert listed(cli).keys() == {(outside[1], "link-dead")}
    assert {"/a", "/back", "/ad"} <= {*paths(site)} <= {"/a", "/back", "/ad", "/robots.txt"}
    cli.run("audit")
