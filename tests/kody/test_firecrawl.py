import asyncio
import threading

import pytest

from kodybot.demo.server import Answer, text_file
from kodybot.kody import firecrawl as client
from kodybot.kody.location import location
from tests.support.firecrawl import Firecrawl, country_of, error, reply, scraped
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import in_turn, page, paths

CLOSED = text_file("User-agent: KodyBot\nDisallow: /intern")


def test_the_vendor_gets_only_open_pages_several_at_a_time(cli, serve):
    site, down = serve({"/robots.txt": CLOSED}), serve({"/robots.txt": Answer(status=503)})
    both = threading.Barrier(2)

    def together(seen):
        both.wait(20)
        return scraped(page("<p>Blåbær</p><script>MARKER</script>"))

    pages = {
        f"{site.url}/a": together,
        f"{site.url}/b": together,
        f"{site.url}/moved": scraped(page("MARKER"), f"{site.url}/intern/x"),
        f"{site.url}/refused": scraped(page("MARKER"), status=403),
    }
    vendor = Firecrawl(cli, serve, pages)
    done = cli.crawl("kody_page", *pages, f"{site.url}/intern", f"{down.url}/down", options=DEBUG)
    items = done.by_path

    assert sorted(vendor.asked()) == sorted(pages)
    assert paths(site) == paths(down) == ["/robots.txt"]
    for call in vendor.calls():
        assert (call["maxAge"], call["proxy"]) == (0, "basic")
        assert call["storeInCache"] is call["skipTlsVerification"] is False
    assert [(items[p]["text"], items[p]["read_by"]) for p in ("/a", "/b")] == [
        ("Blåbær", "vendor")
    ] * 2
    assert "thrown away" in items["/moved"]["reason"] and items["/refused"]["status"] == 403
    assert {items[path]["kind"] for path in ("/intern", "/down", "/refused")} == {"skipped"}
    ledger = cli.run("ledger", site.url, "--json").lines
    assert sorted(row["url"] for row in ledger if row["role"] == "vendor") == sorted(pages)
    assert_not_kept(cli, done)


def test_the_vendor_sees_the_prices_that_the_sites_own_visitors_see(cli, serve):
    def by_country(seen):
        price = {"DK": "149 DKK", "SE": "229 SEK"}.get(country_of(seen), "$25")
        return scraped(page(f"<h1>Krus</h1><p>{price}</p>"))

    def currencies():
        items = cli.crawl("kody_page", *urls).by_path
        return [items[path]["prices"][0]["currency"] for path in ("/krus", "/sv-se/krus")]

    site = serve({})
    urls = [f"{site.url}/krus", f"{site.url}/sv-se/krus"]
    Firecrawl(cli, serve, dict.fromkeys(urls, by_country))
    assert currencies() == ["DKK", "SEK"]
    cli.env["KODYBOT_VENDOR_COUNTRY"] = "se"
    assert currencies() == ["SEK", "SEK"]
    cli.env["KODYBOT_VENDOR_COUNTRY"] = "Sverige"
    assert "vendor_country" in cli.crawl("kody_page", *urls, code=2).err


@pytest.mark.parametrize(
    ("url", "country", "language"),
    [
        ("https://shop.com/", "DK", "da"),
        ("https://shop.io/go-to/", "DK", "da"),
        ("https://shop.dk/do-it/", "DK", "da"),
        ("https://shop.se/a", "SE", "sv"),
        ("https://shop.co.uk/", "GB", "en"),
        ("https://shop.se/en-DK/a", "DK", "en"),
    ],
)
def test_the_address_tells_the_country(url, country, language):
    assert location(url, None) == {"country": country, "languages": [language]}


def test_a_page_that_the_vendor_fails_on_is_read_directly_and_says_so(cli, serve):
    site = serve({"*": page("Direkte")})
    pages = {
        f"{site.url}/late": in_turn(error(429, {"Retry-After": "1"}), scraped(page("Leveret"))),
        f"{site.url}/timeout": error(408),
        f"{site.url}/html": Answer("<html>MARKER</html>"),
    }
    Firecrawl(cli, serve, pages)
    done = cli.crawl("kody_page", *pages, options=DEBUG)
    items = done.by_path
    assert (items["/late"]["text"], items["/late"]["reason"]) == ("Leveret", None)
    assert [items[path]["text"] for path in ("/timeout", "/html")] == ["Direkte"] * 2
    assert "408" in items["/timeout"]["reason"] and items["/html"]["read_by"] == "direct"
    assert_not_kept(cli, done)


def test_a_site_is_mapped_only_if_its_front_page_is_open(cli, serve):
    site = serve({"/robots.txt": CLOSED})
    shut = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /")})
    listed = [site.url + path for path in ("/blog/a", "/intern/priser", "/products/krus", "/cart")]
    pages = dict.fromkeys((f"{site.url}/", *listed), scraped(page("Hej")))
    vendor = Firecrawl(cli, serve, pages, {f"{site.url}/": [*listed, f"{shut.url}/priser"]})
    cli.crawl("kody_page", site=f"{site.url} {shut.url}", max_pages=2)
    assert vendor.asked("map") == [f"{site.url}/"]
    assert vendor.asked() == [f"{site.url}/", f"{site.url}/products/krus"]
    assert set(paths(site) + paths(shut)) == {"/robots.txt"}


@pytest.mark.parametrize(
    ("answer", "reason", "calls"),
    [
        (error(402), "out of credits", 1),
        (error(401), "FIRECRAWL_API_KEY", 1),
        (error(429, {"Retry-After": "45"}), "rate limit", 1),
        (error(403), "403", 2),
        (error(502, {"Retry-After": "0"}), "502", 4),
        (reply({"success": False}), "no usable answer", 2),
        (reply({"success": True, "data": {}}), "no usable answer", 2),
        (reply([]), "no usable answer", 2),
        (scraped(None), "held no page", 2),
        (lambda seen: None, "no usable answer", 2),
    ],
)
def test_what_two_pages_cost_when_the_vendor_fails(cli, serve, monkeypatch, answer, reason, calls):
    service = Firecrawl(cli, serve, {"https://a.test/": answer})
    for name, value in service.env.items():
        monkeypatch.setenv(name, value)
    recorded = []

    async def record_for_vendor():
        recorded.append(len(service.calls()))

    async def ask_twice():
        vendor = client.Firecrawl()
        for _ in range(2):
            with pytest.raises(client.VendorFailed, match=reason):
                await vendor.scrape("https://a.test/", record_for_vendor)

    asyncio.run(ask_twice())
    assert recorded == list(range(calls)) and len(service.calls()) == calls
