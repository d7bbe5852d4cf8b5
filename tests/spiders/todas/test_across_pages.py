from kodybot.demo.server import Answer
from tests.support.stores import found, items, open_shop, states
from tests.support.wire import page


def night(cli):
    return cli.crawl("todas_night_watch", weekly="no")


def rewritten(shop, path, old, new):
    def answer(seen):
        own = shop.store.answer(seen)
        return Answer(own.body.replace(old, new), own.status, own.headers, own.type)

    shop.routes[path] = answer


def test_twins_are_found_across_the_rotation_and_cost_no_request(cli, serve, database):
    twins, retired, theme, healthy = (open_shop(cli, serve, products=31) for _ in range(4))
    for shop in (twins, retired):
        for number in (5, 6):
            rewritten(shop, f"/products/fat-{number}", f"<title>Fat nr 000{number}", "<title>Fat")
    theme.store.faults = {"same-title"}
    first = night(cli)
    assert not items(first, twins) and found(first, theme) == {"title-duplicate"}

    retired.store.products[4] = retired.store.products[4]._replace(handle="nytt-fat")
    theme.store.faults.clear()
    second = night(cli)
    [finding] = items(second, twins)
    assert finding["pages"] == [f"{twins.url}/products/fat-{number}" for number in (5, 6)]
    assert "“Fat – Hallands Keramik”" in finding["evidence"]
    assert not items(second, retired) and states(second, theme) == {("title-duplicate", "resolved")}

    night(cli)
    assert len(twins.seen) == len(healthy.seen) == len(theme.seen)
    del twins.routes["/products/fat-6"]
    [listed] = cli.run("findings", twins.url, "--json").lines
    cli.run("findings", "recheck", str(listed["id"]))
    assert not cli.run("findings", twins.url, "--json").out
    done = cli.crawl("todas_page_audit", f"{twins.url}/products/fat-5")
    assert not items(done, twins)


def test_one_page_under_several_addresses_has_no_twin(cli, serve):
    def named(title, head="", lang="sv"):
        head += f'<meta name="description" content="Om {title}.">'
        return page("<h1>Rubrik</h1>", title, head, lang)

    routes = {
        "/products/mugg": named("Mugg"),
        "/products/mugg?variant=2": named("Mugg"),
        "/collections/te/products/mugg": named("Mugg"),
        "/products/mugg-bla": named("Mugg", '<link rel="canonical" href="/products/mugg">'),
        "/products/mugg-kopia": named("Mugg", '<meta name="robots" content="noindex">'),
        "/sv-fi/products/mugg": named("Mugg"),
        "/products/mug": named("Mugg", lang="en"),
        "/collections/te": named("Te"),
        "/collections/te?page=2": named("Te"),
        "/collections/te/page/3": named("Te"),
        "/collections/te/gront": named("Te"),
        "/pages/en": named("Samma"),
        "/pages/annan": named("SAMMA"),
    }
    shop = open_shop(cli, serve, routes=routes)
    done = cli.crawl("todas_page_audit", *(shop.url + path for path in routes))
    twins = {i["check"]: i["pages"] for i in items(done, shop) if "duplicate" in i["check"]}
    both = [f"{shop.url}/pages/annan", f"{shop.url}/pages/en"]
    assert twins == {"title-duplicate": both, "description-duplicate": both}


def test_a_lost_tag_stays_lost_until_it_is_back_or_muted(cli, serve):
    shops = lost, moved, blank, partly = [open_shop(cli, serve, products=2) for _ in range(4)]
    night(cli)
    lost.store.faults = moved.store.faults = {"pixel-gone"}
    blank.store.faults = {"home-white", "product-white"}
    for path in ("/", "/products/havsmugg", "/products/skal"):
        rewritten(moved, path, "</head>", "<script>gtag, 'GTM-HK1234'</script></head>")
    for name in ("all", "dukning"):
        rewritten(moved, f"/collections/{name}", "</head>", "<script>'Cookiebot'</script></head>")
    for handle in ("havsmugg", "skal"):
        rewritten(partly, f"/products/{handle}", "G-HK12345678", "")
    done = night(cli)
    assert ["tag-vanished" in found(done, shop) for shop in shops] == [True, False, False, True]
    [meta], [google] = items(done, lost), items(done, partly)
    assert "Meta Pixel" in meta["message"] and "Google Analytics" in google["message"]
    assert google["evidence"].endswith("it: /products/havsmugg, /products/skal")

    cli.run("findings", "mute", partly.url, "tag-vanished", "--days", "1")
    assert states(night(cli), lost) == {("tag-vanished", "open")}
    cli.move_clock(days=2)
    lost.store.faults.clear()
    done = night(cli)
    assert states(done, lost) == {("tag-vanished", "resolved")} and not items(done, partly)
