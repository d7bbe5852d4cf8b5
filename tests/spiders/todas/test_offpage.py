from kodybot.demo.server import Answer
from tests.support.wire import page, paths

TASK, CLIENT = "todas_offpage", "https://kaffehornan.se"
LINK = '<a href="https://www.kaffehornan.se/te">Te</a>'


def results(done, sites):
    by_url = {item["url"]: item for item in done.items if item["kind"] == "offpage"}
    return [by_url.get(f"{site.url}/") for site in sites]


def test_links_names_and_what_changed(cli, serve, database):
    to_list = '<a href="/bli">Bli återförsäljare</a> <a href="/af">Återförsäljare</a>'
    lookalikes = '<a href="https://kaffehornan.se.example.com/">x</a> inte-kaffehornan.se'
    sites = [
        serve({"/": page(LINK.replace("<a", '<a rel="NoFollow sponsored"'))}),
        serve({"/": page("<p>Vi handlar hos Kaffe Hörnan.</p><p>PAGE_MARKER</p>")}),
        serve({"/": page(to_list), "/af": page(LINK)}),
        serve({"/": page(lookalikes)}),
    ]
    linking, naming, brand, other = results(
        cli.crawl(TASK, *(s.url for s in sites), client=CLIENT), sites
    )
    assert (linking["links"], linking["rel"], linking["change"]) == (
        True,
        "nofollow sponsored",
        None,
    )
    assert (naming["links"], naming["mention"]) == (False, "Vi handlar hos Kaffe Hörnan.")
    assert brand["found_on"] == brand["retailer_page"] == f"{sites[2].url}/af"
    assert brand["listed_as_retailer"] and paths(sites[2]) == ["/robots.txt", "/", "/af"]
    assert (other["links"], other["names"]) == (False, False)
    assert cli.files_holding("PAGE_MARKER") == []

    sites[0].routes["/"], sites[1].routes["/"] = page("Borta"), page(LINK)
    sites[2].routes["/af"] = Answer(status=500)
    again = results(cli.crawl(TASK), sites)
    assert [(each["links"], each["change"]) for each in again] == [
        *((False, "lost"), (True, "new"), (None, None), (False, None))
    ]


def test_a_list_that_needs_javascript_is_rendered_and_a_refusal_is_not(cli, serve):
    script = f"<h1>Butiker</h1><div id=l></div><script>l.innerHTML = '{LINK}'</script>"
    home = page('<a href="/stockists">Where to buy</a>')
    brand = serve({"/": home, "/stockists": page(script)})
    challenge = Answer(page(script, "Just a moment..."))
    shut = [serve({"/": home, "/stockists": each}) for each in (Answer(script, 403), challenge)]
    done = cli.crawl(TASK, brand.url, *(site.url for site in shut), client=CLIENT)
    assert [each["links"] for each in results(done, [brand, *shut])] == [True, None, None]
    for site in (brand, *shut):
        assert paths(site) == ["/robots.txt", "/", "/stockists"]
    assert "-a client=" in cli.crawl(TASK, brand.url, code=2).err
