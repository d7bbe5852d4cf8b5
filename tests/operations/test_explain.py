from kodybot.demo.server import text_file
from tests.support.wire import links, page, paths


def test_it_names_the_rule_that_decides_and_asks_only_for_robots_txt(cli, serve):
    site = serve(
        {"/robots.txt": text_file("User-agent: *\nDisallow: /\nAllow: /open\nCrawl-delay: 4")}
    )

    def explain(path, task):
        return cli.run("explain", site.url + path, "--spider", task).out

    assert "would not fetch" in (closed := explain("/x", "kody_page"))
    assert "line 2, Disallow: /" in closed
    assert "line 3, Allow: /open" in (opened := explain("/open", "kody_link_check"))
    assert "linktjek" in opened and "at least 4 s" in opened
    assert "robots.txt: does not apply" in explain("/x", "kody_pixel_check")
    assert "not in a connected store" in explain("/x", "todas_night_watch")
    cli.run("sites", "add", site.url, "--bot", "todas", "--status", "connected")
    assert "owner's mandate" in explain("/x", "todas_night_watch")
    assert paths(site) == ["/robots.txt"]
    assert "Did you mean" in cli.run("explain", site.url, "--spider", "kody_pag", code=2).err


def test_for_codai_it_says_why_a_page_is_or_is_not_in_the_index(cli, serve):
    site = serve(
        {"/": links("/a", "/b"), "/a": page(head='<meta name="robots" content="noindex">')}
    )
    cli.crawl("codai_crawler", site.url, max_pages=2)
    expected = {"/": "is in the index", "/a": "noindex", "/b": "first visit", "/c": "no call, link"}
    for path, words in expected.items():
        [said] = cli.run("explain", site.url + path, "--spider", "codai_crawler", "--json").lines
        assert said["would_fetch"] and words in said["index"]
