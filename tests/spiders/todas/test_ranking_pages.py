from kodybot.demo.server import Answer, redirect, text_file
from tests.support.wire import page, paths

TASK = "todas_ranking_pages"


def test_it_reports_the_chain_and_keeps_no_text(cli, serve):
    body = page("MARKER", "Muggar", '<link rel="canonical" href="/c">')
    site = serve({"/a": redirect("/b"), "/b": redirect("/c", 302), "/c": body})
    item = cli.crawl(TASK, f"{site.url}/a").item
    assert item.pop("run") and item == {
        "kind": "page",
        "url": f"{site.url}/a",
        "final_url": f"{site.url}/c",
        "status": 200,
        "redirects": [
            {"url": f"{site.url}/a", "status": 301},
            {"url": f"{site.url}/b", "status": 302},
        ],
        "title": "Muggar",
        "text": "",
        "canonical": f"{site.url}/c",
        "indexable": True,
        "noindex": False,
        "reason": None,
        "clicks": None,
        "impressions": None,
    }
    assert cli.files_holding("MARKER") == []


def test_it_says_why_a_page_is_not_indexable_and_a_refusal_is_not_that(cli, serve):
    cases = [
        (Answer(status=404), False, "404"),
        (page(head='<meta name="googlebot" content="noindex">'), False, "noindex"),
        (Answer(page(), headers={"X-Robots-Tag": "noindex"}), False, "noindex"),
        (page(head='<link rel="Canonical" href="/other">'), False, "canonical"),
        (Answer(type="application/pdf", headers={"Link": '</x>; rel="canonical"'}), False, "/x"),
        (Answer(type="application/pdf"), True, ""),
        (Answer(status=403), None, "refused"),
        (Answer(status=430), None, "refused"),
    ]
    sites = [serve({"/": route}) for route, *_ in cases]
    items = {item["url"]: item for item in cli.crawl(TASK, *(site.url for site in sites)).items}
    for site, (_, indexable, reason) in zip(sites, cases, strict=True):
        item = items[f"{site.url}/"]
        assert item.get("indexable") is indexable and reason in (item["reason"] or "")
        assert paths(site) == ["/robots.txt", "/"]


def test_an_export_gives_each_sites_top_25(cli, serve):
    # Most of the 25 are closed, which keeps the test short and shows that they still count.
    robots = text_file("User-agent: *\nDisallow: /\nAllow: /p29\nAllow: /p5\nAllow: /p4")
    big, small = serve({"/robots.txt": robots, "*": page()}), serve({"*": page()})
    rows = [f"{big.url}/p{n};{n};100;1 %;2,5" for n in range(30)] + [f"{small.url}/s;0;1;0 %;9"]
    export = cli.folder / "Sidor.csv"
    export.write_text("\n".join(["Populäraste sidorna;Klick;Exponeringar;CTR;Position", *rows]))
    done = cli.crawl(TASK, urls=export)
    assert paths(big) == ["/robots.txt", "/p29", "/p5"] and paths(small) == ["/robots.txt", "/s"]
    beyond = {path for path, item in done.by_path.items() if "25" in (item["reason"] or "")[:20]}
    assert beyond == {f"/p{n}" for n in range(5)}
    assert done.by_path["/p29"]["clicks"] == 29
