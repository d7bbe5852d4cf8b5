"""A firewall's answer is never taken for the site's, by any bot."""

from kodybot.demo.server import Answer
from tests.support.stores import open_shop
from tests.support.wire import page

FIREWALLS = {
    "SiteGround": Answer(
        '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">',
        202,
        {"SG-Captcha": "challenge"},
    ),
    "Imunify360": Answer(page('<form><input name="wsidchk"></form>', "Ett ögonblick")),
    "Anubis": Answer(
        page(
            '<script id="anubis_challenge">{}</script>',
            "Ser till att du inte är en bot",
            '<meta name="robots" content="noindex,nofollow">',
        )
    ),
    "Simply.com 454": Answer(page(title="Checking your browser"), 454),
    "Simply.com 455": Answer(page(title="Security Incident Detected"), 455),
}


def test_a_challenge_gives_no_page_no_finding_and_no_verdict(cli, serve):
    shops = [open_shop(cli, serve) for _ in FIREWALLS]
    urls = [f"{shop.url}/" for shop in shops]
    cli.crawl("codai_crawler", *urls, max_pages=len(urls))
    indexed = cli.run("search", "keramik", "--json").lines
    for shop, answer in zip(shops, FIREWALLS.values(), strict=True):
        shop.routes = {"*": answer}

    for task in ("kody_page", "todas_ranking_pages", "todas_night_watch", "codai_recheck"):
        assert {item["kind"] for item in cli.crawl(task, *urls).items} == {"skipped"}, task
    assert indexed and cli.run("search", "keramik", "--json").lines == indexed
    assert {item["reachable"] for item in cli.crawl("kody_destination_check", *urls).items} == {
        None
    }
    access = cli.crawl("kody_ai_access", *urls).items
    assert {robot["access"] for item in access for robot in item["robots"]} == {"unknown"}
    assert "5 could not be read" in cli.run("status").out and not cli.run("findings", "--json").out
