import socket
from datetime import UTC, datetime

import pytest
import trustme

from kodybot.config import Config
from kodybot.demo.server import redirect
from kodybot.downloader.address_filter import AddressFilter
from kodybot.errors import NotSent
from tests.support.wire import page, paths


def test_a_private_address_is_refused_under_any_spelling(cli, serve):
    site = serve({"*": page()}, ip="127.0.0.1", name="inside.test")
    del cli.env["KODYBOT_ALLOW_NETWORKS"]
    hosts = ("127.0.0.1", "localhost", "inside.test", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]")
    urls = [f"http://{host}:{site.port}/{n}" for n, host in enumerate(hosts)]
    for task in ("kody_link_check", "todas_ranking_pages"):
        done = cli.crawl(task, *urls)
        assert [item["kind"] for item in done.items] == ["skipped"] * len(hosts)
        assert all("KODYBOT_ALLOW_NETWORKS" in item["reason"] for item in done.items)
    assert site.seen == []
    assert cli.run("ledger", "127.0.0.1", "--json").out == ""


def test_redirects_images_and_mixed_names_stay_inside_the_allowed_networks(cli, serve):
    cli.env["KODYBOT_ALLOW_NETWORKS"] = "127.0.0.2/32"
    inside = serve({"*": page()}, ip="127.0.0.3", name="inside.test")
    site = serve(
        {"/go": redirect(inside.url), "/": page(f'<img src="{inside.url}/a.png">')}, ip="127.0.0.2"
    )
    cli.hosts["mixed.test"] = "127.0.0.3 127.0.0.2"
    done = cli.crawl("kody_page", site.url, f"{site.url}/go", f"http://mixed.test:{inside.port}/m")
    assert inside.seen == []
    assert "not a public address" in done.by_path["/go"]["reason"]
    assert "not a public address" in done.by_path["/"]["images"][0]["reason"]


def test_the_socket_itself_is_guarded(tmp_path):
    address_filter = AddressFilter(Config.load({"KODYBOT_HOME": str(tmp_path)}))
    with pytest.raises(NotSent, match="not a public address"):
        address_filter.open_socket((socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 80)))


def test_a_proxy_in_the_environment_is_not_used(cli, serve):
    proxy, site = serve({"*": page()}), serve({"/": page()})
    cli.env |= {"http_proxy": proxy.url, "HTTP_PROXY": proxy.url, "no_proxy": ""}
    cli.crawl("kody_page", site.url)
    assert proxy.seen == [] and "/" in paths(site)


def test_a_public_name_is_a_wrong_call_until_the_operator_is_known(cli):
    message = cli.crawl("kody_page", "shop.example", code=2).err
    assert "KODYBOT_OPERATOR=published" in message and "KODYBOT_OPERATOR=https://" in message
    cli.env["KODYBOT_OPERATOR"] = "published"
    done = cli.crawl("kody_page", "shop.example")
    assert (done.item["url"], done.item["kind"]) == ("https://shop.example/", "skipped")
    assert "does not resolve" in done.err


def test_certificates_are_verified(cli, serve, authority):
    dates = {
        "not_before": datetime(2020, 1, 1, tzinfo=UTC),
        "not_after": datetime(2021, 1, 1, tzinfo=UTC),
    }
    certificates = {
        "stranger.test": trustme.CA().issue_cert("stranger.test"),
        "misnamed.test": authority.issue_cert("other.test"),
        "expired.test": authority.issue_cert("expired.test", **dates),
    }
    sites = [serve({"/": page()}, name=name, certificate=c) for name, c in certificates.items()]
    options = ["-s", "DOWNLOAD_VERIFY_CERTIFICATES=0"]
    done = cli.crawl("todas_ranking_pages", *(site.url for site in sites), options=options)
    assert ["certificate" in item["reason"] for item in done.items] == [True] * 3
    assert not any(site.seen for site in sites)
