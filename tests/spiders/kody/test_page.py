from pathlib import Path

from kodybot.demo import sites
from kodybot.demo.server import Answer, text_file
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import gaps, links, page, paths

PNG = Answer(b"\x89PNG....", type="image/png")


def test_it_reads_everything_an_advert_is_written_from(cli, serve, database):
    site = serve(sites.shop())
    item = cli.crawl("kody_page", f"{site.url}/krus").item
    [image] = item.pop("images")
    assert item.pop("run") and item == {
        "kind": "page",
        "url": f"{site.url}/krus",
        "final_url": f"{site.url}/products/havkrus",
        "status": 200,
        "title": "Havkrus i stentøj",
        "text": "Forside Havkrus Om os\nHavkrus\n299 kr. 249,-\nLæg i kurv\nOm kruset\n"
        "Det rummer 35 cl og tåler opvaskemaskine.",
        "headings": [{"level": 1, "text": "Havkrus"}, {"level": 2, "text": "Om kruset"}],
        "buttons": ["Læg i kurv"],
        "links": [
            {"url": f"{site.url}/", "text": "Forside"},
            {"url": f"{site.url}/products/havkrus", "text": "Havkrus"},
            {"url": f"{site.url}/pages/om-os", "text": "Om os"},
        ],
        "prices": [{"amount": "249", "currency": "DKK", "source": "json-ld"}],
        "read_by": "direct",
        "reason": None,
    }
    assert (image["alt"], image["content_type"]) == ("Blåt krus med hank", "image/svg+xml")
    assert Path(image["file"]).read_text() == site.routes["/havkrus.svg"].body


def test_images_are_fetched_without_robots_txt_four_a_second_and_once(cli, serve):
    cdn = serve({"*": PNG})
    tags = "".join(f'<img src="/media/{n}.png">' for n in range(22))
    body = page(f'<img src="{cdn.url}/logo.png"><img src="/count.gif" width=1 height=1>{tags}')
    slow = Answer(PNG.body, type=PNG.type, delay=1)
    robots = text_file("User-agent: *\nDisallow: /media")
    site = serve({"/robots.txt": robots, "/a": body, "/b": body, "*": slow})
    first, second = cli.crawl("kody_page", f"{site.url}/a", f"{site.url}/b").items

    images = [seen for seen in site.seen if seen.path.endswith((".png", ".gif"))]
    assert paths(cdn) == ["/logo.png"] and len(images) == 19
    # Starts are spaced as they are written, and a loaded server may note one a little late.
    assert all(sum(gaps(images)[n : n + 4]) >= 0.95 for n in range(15))
    assert min(gaps(images)) < 1, "answers overlap"
    assert [image["bytes"] for image in first["images"]] == [8] * 20 + [None] * 3
    assert second["images"] == first["images"]


def test_images_can_be_listed_without_fetching(cli, serve):
    site = serve({"/": page('<img src="data:," data-src="/a.png" alt="A">')})
    [image] = cli.crawl("kody_page", site.url, images=0).item["images"]
    assert (image["url"], image["alt"], image["file"]) == (f"{site.url}/a.png", "A", None)
    assert paths(site) == ["/robots.txt", "/"]


def test_a_page_behind_an_image_tag_is_not_kept(cli, serve):
    site = serve({"/": page('<img src="/intern">'), "/intern": page("MARKER")})
    assert "not an image" in cli.crawl("kody_page", site.url).item["images"][0]["reason"]
    assert cli.files_holding("MARKER") == []


def test_what_is_not_the_page_is_skipped_with_the_reason(cli, serve):
    answers = {
        "404 Not Found": Answer(page(), 404),
        "challenge": Answer(page(title="Just a moment...")),
        "application/pdf": Answer(b"%PDF", type="application/pdf"),
    }
    served = {reason: serve({"/": answer}) for reason, answer in answers.items()}
    items = {
        item["url"]: item
        for item in cli.crawl("kody_page", *(s.url for s in served.values())).items
    }
    assert all(reason in items[f"{site.url}/"]["reason"] for reason, site in served.items())


def test_the_declared_encoding_is_used(cli, serve):
    body = page("Blåbærgrød", head='<meta charset="iso-8859-1">').encode("latin-1")
    site = serve({"/": Answer(body, type="text/html")})
    assert cli.crawl("kody_page", site.url).item["text"] == "Blåbærgrød"


def test_a_customers_most_useful_pages_are_chosen_from_sitemap_and_links(cli, serve):
    front = links("/blog/nyt", "/handelsbetingelser", "/om-os", "/cart", "/intern/priser", "/a.pdf")
    site = serve({"/": front, "*": page("Tekst<!-- MARKER -->")})
    robots = f"User-agent: *\nDisallow: /intern\nSitemap: {site.url}/kort.txt"
    listed = [f"{site.url}/products/{n}" for n in range(2)] + [f"{site.url}/om-os/?utm_source=x"]
    site.routes |= {"/robots.txt": text_file(robots), "/kort.txt": text_file("\n".join(listed))}
    cli.run("sites", "add", site.url, "--bot", "kody")
    done = cli.crawl("kody_page", max_pages=4, options=DEBUG)
    assert paths(site) == ["/robots.txt", "/", "/kort.txt", "/products/0", "/products/1", "/om-os"]
    assert [item["kind"] for item in done.items].count("page") == 4
    assert "robots.txt" in done.by_path["/intern/priser"]["reason"]
    assert_not_kept(cli, done)


def test_an_empty_shell_is_rendered(cli, serve):
    site = serve({"/": page("<div id=app></div><script>app.innerHTML='<h1>Krus</h1>'</script>")})
    assert cli.crawl("kody_page", site.url).item["headings"] == [{"level": 1, "text": "Krus"}]
