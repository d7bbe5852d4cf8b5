from kodybot.demo.server import Answer, redirect, text_file
from tests.support.firecrawl import Firecrawl, scraped
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import page, paths

TASK = "kody_ai_access"
ROBOTS = """# MARKER
User-agent: *
Content-Signal: search=yes, ai-train=no
Allow: /

User-agent: GPTBot
User-agent: OAI-AdsBot
Disallow: /

User-agent: ClaudeBot
Disallow: /MARKER
"""


def access(item, *names):
    found = {robot["name"]: robot["access"] for robot in item["robots"]}
    return [found[name] for name in names]


def test_it_says_what_each_robot_may_do_and_keeps_neither_file(cli, serve):
    site = serve({"/robots.txt": text_file(ROBOTS), "/llms.txt": text_file("# MARKER")})
    cli.run("sites", "add", site.url, "--bot", "kody")
    done = cli.crawl(TASK, options=DEBUG)
    item = done.item
    assert access(item, "GPTBot", "ClaudeBot", "Googlebot") == [
        "shut out",
        "partly allowed",
        "allowed",
    ]
    assert item["robots"][0]["purpose"] == "training" and item["llms_txt"] is True
    assert item["content_signal"] == ["search=yes", "ai-train=no"]
    assert "OAI-AdsBot" in item["advice"][0]
    assert paths(site) == ["/robots.txt", "/llms.txt"]
    assert all(seen.agent.endswith("; linktjek)") for seen in site.seen)
    assert_not_kept(cli, done)


def test_only_a_real_llms_txt_counts_and_what_is_unread_is_unknown(cli, serve):
    cases = [
        ({}, False),
        ({"/llms.txt": page("Forside")}, False),
        ({"/llms.txt": text_file("\ufeff\n<!doctype html><p>Forside")}, False),
        ({"/llms.txt": redirect("/")}, False),
        ({"/llms.txt": text_file("")}, False),
        ({"/llms.txt": "# Butik"}, True),
        ({"/llms.txt": Answer(status=500)}, None),
        ({"/robots.txt": Answer(status=403)}, False),
        ({"/robots.txt": text_file("User-agent: KodyBot\nDisallow: /")}, None),
    ]
    sites, down = [serve(routes) for routes, _ in cases], serve({"*": Answer(status=503)})
    done = cli.crawl(TASK, down.url, *(site.url for site in sites))
    items = {item["url"].rstrip("/"): item for item in done.items}
    assert [items[site.url]["llms_txt"] for site in sites] == [exists for _, exists in cases]
    assert access(items[sites[0].url], "GPTBot") == ["allowed"]
    assert access(items[sites[-2].url], "GPTBot") == ["unknown"]
    assert items[down.url]["kind"] == "skipped"
    assert paths(down) == paths(sites[-1]) == ["/robots.txt"]


def test_the_vendor_fetches_a_refused_robots_txt_only_to_see_what_it_says(cli, serve):
    site = serve({"/robots.txt": Answer(status=403), "/llms.txt": text_file("# Butik")})
    wrapped = f"<html><body><pre>{ROBOTS}\nUser-agent: KodyBot\nDisallow: /</pre></body></html>"
    vendor = Firecrawl(cli, serve, {f"{site.url}/robots.txt": scraped(wrapped, type_="text/plain")})
    done = cli.crawl(TASK, site.url, options=DEBUG)
    assert access(done.item, "GPTBot", "Googlebot") == ["shut out", "allowed"]
    assert done.item["llms_txt"] is True and "vendor" in done.item["reason"]
    assert vendor.asked() == [f"{site.url}/robots.txt"]
    assert_not_kept(cli, done)
    cli.run("audit")
