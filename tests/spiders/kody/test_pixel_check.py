from kodybot.demo.server import Answer, text_file
from tests.support.cli import ROOT
from tests.support.wire import page, paths, requests

STUB = "window.oaiq = (...call) => oaiq.q.push(call); oaiq.q = [];"
INIT, MEASURE = 'oaiq("init", {pixelId: "P1"});', 'oaiq("measure", "page_viewed");'


def test_the_four_states_are_told_apart_and_no_report_is_delivered(cli, serve):
    reports = serve({"*": Answer(status=202)}, name="bzr.openai.com", tls=True)
    config = Answer("{}", headers={"Access-Control-Allow-Origin": "*"})
    cdn = serve({"*": config}, name="bzrcdn.openai.com", tls=True)
    source = (ROOT / "tests/support/pixel.js").read_text()
    source = source.replace("REPORTS", reports.url).replace("CDN", cdn.url)
    cdn.routes["/sdk/oaiq.min.js"] = Answer(source, type="text/javascript")
    sdk = f"{cdn.url}/sdk/oaiq.min.js"

    def snippet(calls, attributes="", src=sdk):
        return f'<script {attributes}>{STUB}{calls}</script><script {attributes} async src="{src}"></script>'

    cases = [
        (snippet(INIT + MEASURE), "sent", True, "P1", None),
        (snippet(f"{INIT} setTimeout(() => {{ {MEASURE} }}, 2500)"), "sent", True, "P1", None),
        (
            f'<img src="{reports.url}/v1/sdk/events?pid=P2&event=page_viewed">',
            "sent",
            True,
            "P2",
            None,
        ),
        (snippet(INIT), "sent", True, "P1", None),
        (snippet(""), "silent", False, None, None),
        (
            snippet(INIT + MEASURE, 'type="text/plain" data-cookieconsent="marketing"'),
            *("waiting_for_consent", False, "P1", "Cookiebot"),
        ),
        (
            '<div id="onetrust-banner-sdk"></div>'
            + snippet(f'oaiq("consent", false); {INIT}{MEASURE}'),
            *("waiting_for_consent", False, "P1", "OneTrust"),
        ),
        (
            snippet(INIT + MEASURE, src="https://down.test/sdk/oaiq.min.js"),
            "unknown",
            None,
            "P1",
            None,
        ),
        (
            "<script>fetch('/track', {method: 'POST'}); throw Error(document.title)</script>",
            "not_installed",
            False,
            None,
            None,
        ),
    ]
    closed = text_file("User-agent: *\nDisallow: /")
    sites = [
        serve({"/robots.txt": closed, "/": page(f"MARKER{html}", "MARKER")}) for html, *_ in cases
    ]
    cli.run(
        "sites", "add", *(site.url for site in sites), "--bot", "kody", "--as", "advert", "--pixel"
    )
    cli.run("sites", "add", f"{sites[0].url}/no-pixel", "--bot", "kody", "--as", "advert")
    done = cli.start_crawl("kody_pixel_check", options=["-L", "DEBUG"]).wait(timeout=240)

    items = {item["url"].rstrip("/"): item for item in done.items}
    for site, (html, *expected) in zip(sites, cases, strict=True):
        item = items[site.url]
        assert [item[name] for name in ("state", "sent", "pixel_id", "consent_tool")] == expected
        only_starts = html == snippet(INIT)
        assert item["events"] == ["page_viewed"] * bool(item["sent"] and not only_starts)
        assert ("measured no event on this page" in item["reason"]) == only_starts
        assert requests(site) == ["GET /"]
    assert reports.seen == [] and "/sdk/oaiq.min.js" in paths(cdn)
    agents = {seen.agent for site in (*sites, cdn) for seen in site.seen}
    assert agents == {"KodyBot/1.0 (+https://trykody.ai/bot; pixel-tjek)"}
    assert cli.files_holding("MARKER") == [] and "MARKER" not in done.err
