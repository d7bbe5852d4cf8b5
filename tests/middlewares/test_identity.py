import pytest

from kodybot.demo.server import Answer, text_file
from tests.support.wire import page, paths


def test_the_operators_own_page_replaces_the_published_one(cli, serve):
    cli.env["KODYBOT_OPERATOR"] = "https://crawl.example/about/bot"
    site = serve({"/": page()})
    for task in ("kody_link_check", "codai_crawler", "todas_ranking_pages"):
        cli.crawl(task, site.url)
    assert {seen.agent for seen in site.seen} == {
        "KodyBot/1.0 (+https://crawl.example/about/bot; linktjek)",
        "codai-crawler/1.0 (+https://crawl.example/about/bot)",
        "TodasBot/1.0 (Lasare; +https://crawl.example/about/bot)",
    }
    assert site.seen[-1].headers["Signature-Agent"] == '"https://crawl.example"'


def test_a_configured_name_is_also_the_robots_token(cli, serve):
    cli.home.mkdir()
    (cli.home / "config.toml").write_text(
        'operator = "https://crawl.example"\n[bots.KodyBot]\nname = "MyBot"\ncontact = "a@b.example"'
    )
    site = serve({"/robots.txt": text_file("User-agent: MyBot\nDisallow: /")})
    assert cli.crawl("kody_page", site.url).item["kind"] == "skipped"
    assert [seen.agent for seen in site.seen] == ["MyBot/1.0 (+https://crawl.example; a@b.example)"]


@pytest.mark.parametrize("path", ["/no-policy", "/own-policy"])
def test_a_request_outside_the_declared_policies_is_not_sent(cli, serve, path):
    site = serve({"*": page()})
    assert "policy" in cli.crawl("trial_rogue", site.url + path, code=1).item["reason"]
    assert site.seen == []


def test_custom_settings_meta_and_headers_loosen_nothing(cli, serve):
    site = serve(
        {
            "/robots.txt": text_file("User-agent: *\nDisallow: /closed"),
            "/big": Answer(b"x" * 10_000_001),
        }
    )
    done = cli.crawl("trial_loose", f"{site.url}/closed", f"{site.url}/big")
    assert paths(site) == ["/robots.txt", "/big"]
    assert "too large" in done.by_path["/big"]["reason"]
    assert site.seen[1].headers.get_all("User-Agent") == ["KodyBot/1.0 (+https://trykody.ai/bot)"]
    assert not site.seen[1].headers["Cookie"] and not site.seen[1].headers["Authorization"]


def test_a_post_goes_only_to_the_declared_paths(cli, serve):
    site = serve({"*": page()})
    cli.crawl("trial_owner", f"{site.url}/account/login", f"{site.url}/cart/add.js", method="POST")
    assert [(seen.method, seen.path) for seen in site.seen] == [("POST", "/cart/add.js")]


def test_fetch_and_shell_send_nothing(cli, serve):
    site = serve({"/": page()})
    assert "policy" in cli.run("fetch", site.url, code=2).err
    assert "policy" in cli.run("shell", site.url, "-c", "1").err
    assert site.seen == []
