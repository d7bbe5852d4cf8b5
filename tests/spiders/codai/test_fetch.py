from kodybot.demo.server import Answer, redirect, text_file
from tests.support.pdf import pdf
from tests.support.wire import page, paths

TASK = "codai_fetch"
ARTICLE = page(
    '<nav><a href="/menu">Menu</a></nav><main><h1>Ferries</h1><p>See the <a href="/t">times</a>'
    " before you set out, MARKER.</p></main>",
    "Harbour",
    '<meta name="robots" content="noindex">',
)


def test_it_reads_one_address_as_a_browser_would_and_keeps_nothing(cli, serve):
    target = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /"), "/a": ARTICLE})
    site = serve({"/": redirect(f"{target.url}/a?who=SECRET")})
    done = cli.crawl(TASK, f"{site.url}/?q=SECRET", options=["-L", "DEBUG"])
    assert (paths(site), paths(target)) == (["/?q=SECRET"], ["/a?who=SECRET"])
    assert target.seen[0].agent == "codai-fetch/1.0 (+https://codai.ro; hello@codai.ro)"
    assert (done.item["kind"], done.item["title"]) == ("page", "Harbour")
    assert done.item["text"] == (
        f"# Ferries\n\nSee the [times]({target.url}/t) before you set out, MARKER."
    )
    assert cli.files_holding("MARKER") == cli.files_holding("SECRET") == ["items-0.jsonl"]
    assert "SECRET" not in done.err


def test_it_reads_text_json_and_pdf_and_says_why_not_the_rest(cli, serve):
    read = {
        "See the times before": Answer(ARTICLE),
        "blåbær": Answer("blåbær".encode("latin-1"), type="text/plain; charset=iso-8859-1"),
        '{"a": "<b>"}': Answer('{"a": "<b>"}', type="application/ld+json"),
        "Ten ships called": Answer(pdf("Ten ships called"), type="application/octet-stream"),
        "[Page 1]\n\nIn\n\n[Page 2]\n\n[No text on this page]\n\n[Page 3]\n\nOut": Answer(
            pdf("In", "", "Out"), type="application/pdf"
        ),
        "Low water": Answer('<!DOCTYPE html SYSTEM "about:legacy-compat"><p>Low water'),
    }
    unread = {
        "damaged": Answer(b"%PDF-1.4 and no more", type="application/pdf"),
        "no text": Answer(pdf(""), type="application/pdf"),
        "image/png": Answer(b"\x89PNG", type="image/png"),
        "404": Answer("Not here", 404, type="text/plain"),
    }
    urls = {words: serve({"/": answer}).url + "/" for words, answer in (read | unread).items()}
    items = {item["url"]: item for item in cli.crawl(TASK, *urls.values(), format="text").items}
    for words, url in urls.items():
        assert words in items[url]["text" if words in read else "reason"]
    assert items[urls["Ten ships called"]]["title"] == "Report"


def test_a_page_with_more_lines_than_are_read_is_truncated(cli, serve):
    site = serve({"/": page("x<br>" * 60_001), "/short": page("x<br>" * 100)})
    items = cli.crawl(TASK, site.url, f"{site.url}/short", format="text").items
    assert {item["url"].endswith("short"): item["truncated"] for item in items} == {
        False: True,
        True: False,
    }
