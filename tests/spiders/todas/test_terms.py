from kodybot.demo.server import Answer
from tests.support.anthropic import Anthropic, error
from tests.support.stores import found, items, open_shop, states
from tests.support.wire import page, paths


def test_terms_in_an_ordinary_page_are_read_as_the_policy(cli, serve):
    healthy, wrong = (open_shop(cli, serve, "terms-page", *f) for f in ((), ["two-periods"]))
    refused = open_shop(cli, serve, "terms-page", routes={"/pages/kopvillkor": Answer(status=403)})
    gone = open_shop(cli, serve, "terms-page", routes={"/pages/kopvillkor": Answer(status=404)})
    done = cli.crawl("todas_audit")
    assert [found(done, shop) for shop in (healthy, wrong, refused, gone)] == [
        set(), {"contradiction"}, set(), {"policy-missing"}
    ]  # fmt: skip
    assert "(/pages/kopvillkor)" in items(done, wrong)[0]["evidence"]
    assert not items(done, healthy, "skipped")

    links = {
        "tavlingsvillkor": "Tävlingsvillkor",
        "return-to-nature": "Return to nature",
        "kundeinfo": "Handelsbetingelser",
        "fragt-og-levering": "Læs mere",
    }
    routes = {
        "/": page("".join(f'<a href="/pages/{k}">{v}</a>' for k, v in links.items())),
        "/pages/kundeinfo": page("<p>Du har 100 dages returret.</p>"),
        "/pages/fragt-og-levering": page("<p>Fragten koster 39 kr.</p>"),
        "/policies/refund-policy": Answer(status=404),
        "/policies/shipping-policy": page("<main><h1>Fragt</h1></main>"),
    }
    danish = open_shop(cli, serve, routes=routes)
    done = cli.crawl("todas_ai_visibility", danish.url)
    assert {item["value"] for item in done.items if "topic" in item} == {"100 days", "39 kr", None}
    assert sorted(paths(danish)) == sorted(routes)


def test_the_model_has_the_last_word_on_the_rules_pairs(cli, serve):
    shop = open_shop(cli, serve, "two-periods", products=1)
    model = Anthropic(cli, serve, {"contradictions": []})
    assert not items(cli.crawl("todas_audit"), shop)
    model.reply = lambda data: {"contradictions": data["suspected"]}
    assert states(cli.crawl("todas_audit"), shop) == {("contradiction", "new")}
    model.reply = error(529)
    assert states(cli.crawl("todas_audit"), shop) == {("contradiction", "open")}
