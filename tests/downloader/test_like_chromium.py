from contextlib import ExitStack

from playwright.sync_api import Error, sync_playwright

from kodybot.config import Config
from kodybot.downloader.chromium import find_chromium
from tests.support.raw_http import CUT, LENGTH, REFUSED, SHOWN, WORDS, raw, raw_server


def shown_by_chromium(cli, urls):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(Config.load(cli.env)),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*", "--no-proxy-server"],
        )
        tab = browser.new_page()
        for name, url in urls.items():
            try:
                tab.goto(url, wait_until="commit")
                tab.get_by_text("til salg").wait_for(timeout=60_000 if name in SHOWN else 300)
                yield name
            except Error:
                tab = browser.new_page()


def test_what_chromium_shows_is_read_unless_it_is_cut_short(cli):
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(raw_server(answer, f"127.0.1.{number}"))
            for number, (name, answer) in enumerate((SHOWN | REFUSED | CUT).items(), 1)
        }
        items = {
            i["url"]: i for i in cli.crawl("codai_fetch", *(s.url for s in servers.values())).items
        }
        assert [len(server.seen) for server in servers.values()] == [1] * len(servers)
        read = {name: items[server.url].get("text") for name, server in servers.items()}
        assert read == dict.fromkeys(SHOWN, WORDS) | dict.fromkeys(REFUSED | CUT)
        urls = {name: servers[name].url for name in SHOWN | REFUSED}
        assert list(shown_by_chromium(cli, urls)) == list(SHOWN)


def test_a_connection_is_used_again_only_if_nothing_is_left_on_it(cli):
    with (
        raw_server([raw(LENGTH)], "127.0.1.1") as tidy,
        raw_server([raw(LENGTH), b"Warning: late"], "127.0.1.2") as untidy,
    ):
        done = cli.crawl("codai_fetch", *(s.url + path for s in (tidy, untidy) for path in "ab"))
        assert [item["text"] for item in done.items] == [WORDS] * 4
        assert [len({client for client, _ in s.seen}) for s in (tidy, untidy)] == [1, 2]
