from kodybot.demo.server import text_file
from tests.support.wire import page


def test_it_lists_each_request_with_the_rule_that_decided_and_no_token(cli, serve, database):
    robots = text_file("User-agent: *\nDisallow: /\nAllow: /open")
    site = serve({"/robots.txt": robots, "*": page()}, name="www.shop.test")
    cli.crawl("kody_page", f"{site.url}/open?page=2&access_token=SECRET", f"{site.url}/closed")
    _, row = cli.run("ledger", "SHOP.test", "--json").lines
    assert row["url"] == f"{site.url}/open?page=2&access_token=REDACTED"
    assert (row["task"], row["status"], row["robots_rule"]) == (
        "kody_page",
        200,
        "line 3, Allow: /open",
    )
    text = cli.run("ledger", site.url).out
    assert f"KodyBot (kody_page)  200 GET {site.url}/robots.txt" in text
    assert "2 requests to shop.test." in text
    assert cli.run("ledger", "other.test").out.startswith("Our bots made no request to other.test.")
    assert "In your log as: KodyBot/1.0" in text
    today = row["at"][:10]
    assert (
        len(cli.run("ledger", "shop.test", "--since", today, "--until", today, "--json").lines) >= 1
    )
    assert "no request" in cli.run("ledger", "shop.test", "--until", "2020-01-01").out


def test_a_policy_can_keep_the_query_out(cli, serve):
    site = serve({"*": page()})
    done = cli.crawl("trial_fetch", f"{site.url}/a?q=private")
    assert done.item["status"] == 200 and site.seen[0].path == "/a?q=private"
    assert [row["url"] for row in cli.run("ledger", site.url, "--json").lines] == [f"{site.url}/a"]


def test_a_bad_site_is_named(cli):
    assert "'no site'" in cli.run("ledger", "no site", code=2).err
