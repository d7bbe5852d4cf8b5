"""Our own failure gives no verdict, uses up no week or month, and fails the run."""

import asyncio
import signal
import threading
import time

from kodybot.config import Config
from kodybot.demo.server import Answer
from kodybot.downloader import own_network
from kodybot.downloader.address_filter import AddressFilter
from kodybot.errors import OwnFailure
from tests.support.wire import page, paths

ADVERTS = "kody_destination_check"


def reachable(done):
    return [item["reachable"] for item in sorted(done.items, key=lambda item: item["url"])]


def test_a_resolver_that_fails_is_told_from_a_name_that_does(cli, serve):
    urls = [serve({"/": page()}, name=f"{name}.test").url for name in "abc"]
    cli.run("sites", "add", *urls, "--bot", "todas", "--status", "connected")
    assert reachable(cli.crawl(ADVERTS, *urls)) == [True] * 3
    working = dict(cli.hosts)

    for broken in ({"*": "fails"}, {}):
        cli.hosts = broken
        assert reachable(cli.crawl(ADVERTS, *urls, code=1)) == [None] * 3
        done = cli.crawl("todas_health_check", *urls, code=1)
        assert {item["kind"] for item in done.items} == {"skipped"}
        assert "our own DNS is not working" in cli.run("status", code=1).out

    cli.hosts = {"a.test": "fails", "c.test": working["c.test"]}
    assert reachable(cli.crawl(ADVERTS, *urls)) == [False, False, True]


def test_the_pool_fits_the_open_file_limit(cli, serve):
    sites = [serve({"/": Answer(page(), delay=0.3)}) for _ in range(70)]
    cli.prefix = ("prlimit", "--nofile=64:64")
    assert reachable(cli.crawl(ADVERTS, *(site.url for site in sites))) == [True] * 70


def test_a_timeout_while_we_stood_still_is_not_the_site_s(cli, serve):
    asked = threading.Event()
    site = serve({"/": lambda seen: asked.set() or Answer(page(), delay=13)})
    cli.fresh = True
    run = cli.start_crawl("codai_crawler", site.url)
    assert asked.wait(60)
    run.process.send_signal(signal.SIGSTOP)
    time.sleep(11)
    run.process.send_signal(signal.SIGCONT)
    assert "stood still" in run.wait(code=1).item["reason"]


def test_a_request_that_never_connected_uses_up_no_week_and_no_month(cli, serve):
    site = serve({"*": page("Om oss")}, name="cited.test")
    front, cited, other = (f"{site.url}/{path}" for path in ("", "cited", "other"))
    cli.crawl("kody_link_check", front, cited)
    listening, cli.hosts["cited.test"] = cli.hosts["cited.test"], "127.0.0.250"
    assert "refused" in cli.crawl("kody_link_check", other).item["reason"]
    assert "refused" in cli.crawl("kody_source_check", cited).item["reason"]
    cli.hosts["cited.test"] = listening
    assert cli.crawl("kody_link_check", other).item["verdict"] == "alive"
    assert cli.crawl("kody_source_check", cited).item["kind"] == "source"
    assert paths(site).count("/other") == 1


def test_silence_is_ours_only_if_sites_that_used_to_answer_all_share_it(tmp_path, monkeypatch):
    a, b, c = urls = [f"http://127.0.0.{n}/" for n in (2, 3, 4)]

    async def blame(asked, has_answer=False):
        async def answered_lately():
            return urls

        addresses = AddressFilter(Config.load({"KODYBOT_HOME": str(tmp_path)}))
        addresses.known = lambda host: [host]
        network = own_network.OwnNetwork(addresses, answered_lately)
        for url in asked:
            network.asking(url.split("/")[2])
        if has_answer:
            network.answered()
        return [isinstance(await network.why_unconnected(url), OwnFailure) for url in asked]

    assert asyncio.run(blame([a, b, c])) == [True] * 3
    assert asyncio.run(blame([a, b], has_answer=True)) == [False] * 2
    assert asyncio.run(blame([a])) == [False]
    monkeypatch.setattr(own_network, "_can_reach", lambda ip: False)
    assert asyncio.run(blame([a])) == [True]
