import json

from kodybot.demo.server import Answer, redirect, text_file
from kodybot.demo.shopify.faults import ON_REQUEST
from tests.support.stores import found, items, open_shop, register, states
from tests.support.wire import gaps, page, paths, requests


def test_the_checkout_test_names_the_step_and_follows_no_hand_over(cli, serve):
    elsewhere = serve({})
    healthy, shop_pay = open_shop(cli, serve), open_shop(cli, serve, "shop-pay")
    shop_pay.store.shop_pay = elsewhere.url
    cart, checkout = open_shop(cli, serve, "cart-error"), open_shop(cli, serve, "checkout-error")
    blocked = open_shop(cli, serve, routes={"/checkout": Answer(status=430)})
    trial, off = open_shop(cli, serve, status="trial"), open_shop(cli, serve, status="off")
    shops = (healthy, shop_pay, cart, checkout, blocked, trial, off)
    done = cli.crawl("todas_checkout_test", *(shop.url for shop in shops))

    [token] = healthy.store.carts
    assert requests(healthy)[2:] == [
        "POST /cart/add.js",
        "GET /checkout?skip_shop_pay=true",
        f"GET /checkouts/cn/{token}/sv-se?_r={token}",
    ]
    assert json.loads(healthy.seen[2].body) == {"items": [{"id": 11, "quantity": 1}]}
    assert [found(done, shop) for shop in shops[:5]] == [
        set(), set(), {"add-to-cart-failed"}, {"checkout-failed"}, set()
    ]  # fmt: skip
    assert not any("/checkout" in path for path in paths(cart))
    assert elsewhere.seen == trial.seen == off.seen == []
    assert all(items(done, shop, "skipped") for shop in (blocked, trial, off))
    assert not [file for shop in shops for t in shop.store.carts for file in cli.files_holding(t)]


def test_the_test_purchase_sees_behind_shop_pay_and_adds_one_item_in_all(cli, serve):
    elsewhere = serve({})
    hidden = [open_shop(cli, serve, f, "checkout-error") for f in ("shop-pay", "shop-pay-always")]
    for shop in hidden:
        shop.store.shop_pay = elsewhere.url
    held = [open_shop(cli, serve, fault) for fault in ("checkpoint", "waiting-room")]
    plans = open_shop(cli, serve, "subscriptions", products=40)
    only_plans = open_shop(cli, serve, "subscriptions")
    passing, dropped = open_shop(cli, serve, "passing-errors"), open_shop(cli, serve)
    dropped.routes["/cart/add.js"] = lambda seen: dropped.store.answer(seen) and None
    lasting = open_shop(cli, serve, routes={"/cart/add.js": Answer(status=500)})
    empty = open_shop(cli, serve, "sold-out", products=1100)
    done = cli.crawl("todas_checkout_test")

    assert [found(done, shop) for shop in hidden] == [{"checkout-failed"}] * 2
    assert elsewhere.seen == []
    for shop in (*held, only_plans, dropped):
        assert items(done, shop, "skipped") and not items(done, shop)
    assert not any(items(done, s) or items(done, s, "skipped") for s in (plans, passing))
    assert [len(shop.store.carts) for shop in (plans, passing, dropped)] == [1, 1, 1]
    assert found(done, lasting) == {"add-to-cart-failed"}
    assert requests(lasting).count("POST /cart/add.js") == 2
    assert found(done, empty) == {"nothing-in-stock"}
    assert found(cli.crawl("todas_checkout_test", dropped.url), dropped) == {"add-to-cart-failed"}


def test_the_audit_finds_each_fault_within_25_pages_and_without_a_post(cli, serve):
    shops = {fault: open_shop(cli, serve, fault, market="SE") for fault in ON_REQUEST}
    healthy = open_shop(cli, serve, products=40, market="SE")
    done = cli.crawl("todas_audit")
    assert {fault: found(done, shop) for fault, shop in shops.items()} == {
        fault: {check} for fault, check in ON_REQUEST.items()
    }
    assert not items(done, healthy) and not items(done, healthy, "skipped")
    assert len(healthy.seen) <= 25 and {seen.method for seen in healthy.seen} == {"GET"}


def test_the_settings_check_tries_the_stores_other_hosts(cli, serve):
    copy, dead, good = serve({"/": page(lang="sv")}), serve({}), serve({})
    shop = open_shop(cli, serve, "soft-404", hosts=[copy.url, dead.url, good.url])
    good.routes["/"] = redirect(shop.url)
    locked = open_shop(cli, serve, "password")
    abroad = open_shop(cli, serve, "markets", "no-meta", market="SE")
    done = cli.crawl("todas_settings_check")
    assert not found(done, abroad)
    assert found(done, copy) == found(done, dead) == {"domain-not-redirected"}
    assert (found(done, good), found(done, shop)) == (set(), {"soft-404"})
    assert found(done, locked) == {"store-password"}


def test_the_health_check_is_quick_and_leaves_the_cart_alone(cli, serve):
    healthy, empty = open_shop(cli, serve), open_shop(cli, serve, "sold-out")
    unavailable = open_shop(cli, serve, routes={"*": Answer(status=503)})
    waiting = open_shop(cli, serve, routes={"*": Answer(status=503, headers={"Retry-After": "90"})})
    done = cli.crawl("todas_health_check")
    assert [found(done, shop) for shop in (healthy, empty, unavailable, waiting)] == [
        set(), {"nothing-in-stock"}, {"store-down"}, set()
    ]  # fmt: skip
    assert requests(healthy) == ["GET /", "GET /products.json?limit=250&page=1"]


def test_onboarding_shows_progress_in_the_stores_being_set_up(cli, serve):
    nearly = open_shop(cli, serve, "policy-missing", products=1, setting_up=True)
    locked, launched = open_shop(cli, serve, "password", setting_up=True), open_shop(cli, serve)
    done = cli.crawl("todas_onboarding", fail_on="error")
    [progress] = items(done, nearly, "checklist")
    assert (progress["done"], progress["total"]) == (11, 12)
    assert [s["name"] for s in progress["steps"] if not s["done"]] == ["The policies are written"]
    assert [s["done"] for s in items(done, locked, "checklist")[0]["steps"]] == [False] + [
        None
    ] * 11
    assert launched.seen == []


def test_visibility_reads_the_home_page_alone_and_tells_what_changed(cli, serve):
    shop = open_shop(cli, serve)
    [first] = items(cli.crawl("todas_visibility"), shop, "visibility")
    assert (first["name"], first["changed"]) == ("Hallands Keramik", [])
    assert {"name": "logo", "value": f"{shop.url}/l.png"} in first["organization"]
    shop.store.faults.add("no-description")
    done = cli.crawl("todas_visibility")
    assert items(done, shop, "visibility")[0]["changed"] == ["description"]
    assert found(done, shop) == {"description-missing", "presentation-changed"}
    assert paths(shop) == ["/", "/"]


def test_answers_from_ai_services_are_compared_and_their_sources_never_fetched(cli, serve):
    shop, blog = open_shop(cli, serve), serve({})
    path = cli.folder / "answers.csv"
    path.write_text(
        "service;question;answer;cited addresses\n"
        f"ChatGPT;How long do I have to return an item?;You have 60 days.;{blog.url}/old\n"
        f"Google;Vad kostar frakten?;Frakten kostar 49 kr.;{shop.url}/policies/shipping-policy\n"
        "Gemini;Är butiken bra?;Ja.;\n"
    )
    own = {(i["topic"], i["value"]) for i in cli.crawl("todas_ai_visibility").items if "topic" in i}
    assert {("return period", "30 days"), ("free-shipping limit", "499 kr")} <= own
    assert paths(shop) == ["/", "/policies/refund-policy", "/policies/shipping-policy"]

    done = cli.crawl("todas_ai_visibility", answers=path)
    assert [(i["service"], i["verdict"]) for i in items(done, shop, "answer")] == [
        ("ChatGPT", "wrong"), ("Google", "right"), ("Gemini", "unconfirmed")
    ]  # fmt: skip
    [finding] = items(done, shop)
    assert "60 days" in finding["evidence"] and "30 dagars" in finding["evidence"]

    sources = [i for i in cli.crawl("todas_ai_source_map", answers=path).items if "services" in i]
    assert [(i["url"], i["verdict"], i["own"], i["services"]) for i in sources] == [
        (f"{blog.url}/old", "wrong", False, ["ChatGPT"]),
        (f"{shop.url}/policies/shipping-policy", "right", True, ["Google"]),
    ]
    assert blog.seen == []


def test_the_sitemap_and_page_audits_read_25_pages(cli, serve):
    moved = {"/products/vas": redirect("/products/skal")}
    shop = open_shop(cli, serve, "product-gone", "no-alt", products=30, routes=moved)
    done = cli.crawl("todas_sitemap")
    assert len(items(done, shop, "page")) == 25
    assert found(done, shop) == {"page-broken", "sitemap-page-redirects"}

    shop.seen.clear()
    done = cli.crawl("todas_page_audit", *(f"{shop.url}/products/fat-{n}" for n in range(4, 31)))
    [finding] = items(done, shop)
    assert len(shop.seen) == len(finding["pages"]) == finding["page_count"] == 25
    assert found(done, shop) == {"alt-text-missing"} and len(items(done, shop, "skipped")) == 2


def test_a_search_console_export_is_held_against_the_pages_and_the_sitemap(cli, serve):
    routes = {"/pages/dold": page(), "/gammal": redirect("/"), "/blockad": Answer(status=403)}
    shop, other = open_shop(cli, serve, routes=routes), serve({})
    pages = ("/products/havsmugg", "/products/borta", *routes)
    rows = [f"{url},12,240,5%,8.2" for url in (*(shop.url + p for p in pages), f"{other.url}/")]
    path = cli.folder / "Pages.csv"
    path.write_text("\n".join(("Top pages,Clicks,Impressions,CTR,Position", *rows)))
    done = cli.crawl("todas_gsc_sync", urls=path)
    assert {(i["url"].removeprefix(shop.url), i["check"]) for i in items(done, shop)} == {
        ("/products/borta", "ranking-page-lost"),
        ("/pages/dold", "ranking-page-not-in-sitemap"),
        ("/gammal", "ranking-page-lost"),
        ("/gammal", "ranking-page-moved"),
    }
    assert all("Clicks: 12" in item["evidence"] for item in items(done, shop))
    assert other.seen == [] and items(done, other, "skipped") and items(done, shop, "skipped")


def test_a_sitemap_in_many_languages_is_read_as_far_as_the_25_pages_allow(cli, serve):
    few, many = (open_shop(cli, serve, "languages", routes={"/dold": page()}) for _ in range(2))
    others = (f"{many.url}/products/havsmugg?variant={n}" for n in range(14))
    done = cli.crawl("todas_gsc_sync", f"{few.url}/dold", f"{many.url}/dold", *others)
    assert found(done, few) == {"ranking-page-not-in-sitemap"}
    [left] = items(done, many, "skipped")
    assert "6 files of it did not fit in the 25 pages" in left["reason"] and len(many.seen) == 25


def test_links_in_a_text_are_tried_and_those_outside_obey_robots_txt(cli, serve):
    closed = text_file("User-agent: *\nDisallow: /p")
    shop = open_shop(cli, serve, routes={"/robots.txt": closed, "/a": redirect("/")})
    outside = serve({"/robots.txt": closed, "/open": page(), "/shut": Answer(status=403)})
    register(cli, outside.url)
    text = cli.folder / "text.md"
    links = " ".join(f"{outside.url}{path}." for path in ("/open", "/private", "/shut"))
    text.write_text(f'[Mugg](/products/havsmugg), <a href="/a">a</a>, [x](/borta) {links}')
    done = cli.crawl("todas_link_check", shop.url, text=text)
    verdicts = {i["url"].rpartition("/")[2]: i["verdict"] for i in done.items if "verdict" in i}
    assert verdicts == {"havsmugg": "alive", "a": "redirected", "borta": "dead", "open": "alive"}
    assert states(done, shop) == {("link-dead", "new")}
    assert paths(outside) == ["/robots.txt", "/open", "/shut"] and min(gaps(outside.seen)) >= 1
    assert len(items(done, outside, "skipped")) == 2

    text.write_text(f"{shop.url}/products/havsmugg")
    assert states(cli.crawl("todas_link_check", text=text), shop) == {("link-dead", "resolved")}
