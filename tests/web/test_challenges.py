from html import escape

import pytest
from scrapy.http import TextResponse

from kodybot.errors import Ending
from kodybot.web.responses import ending

PROSE = "<p>Så här fungerar brandväggen hos webbhotellet, steg för steg.</p>" * 20
CHALLENGES = {
    "SiteGround": (202, '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'),
    "Imunify360": (200, '<title>Ett ögonblick</title><form><input name="wsidchk"></form>'),
    "Imunify360's script": (
        200,
        "<title>Bitte warten</title><script>a<b;x.name='wsidchk'</script>",
    ),
    "Anubis": (200, '<title>Nie bot?</title><script id="anubis_challenge">{}</script>' + PROSE),
    "Anubis's files": (200, '<script async src="/.within.website/x/cmd/main.mjs"></script>'),
    "Cloudflare": (503, "<title>Un instant…</title><script>window._cf_chl_opt={}</script>"),
    "by its title": (200, "<title>Just a moment...</title>"),
}


def answer(status, html, headers=(), type="text/html"):
    headers = {"Content-Type": type, **dict(headers)}
    return TextResponse("https://a.test/", status, headers, html.encode())


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_is_a_refusal_under_any_status_and_an_article_about_it_is_a_page(name):
    usual, html = CHALLENGES[name]
    for status in (usual, 200, 404, 500):
        assert ending(answer(status, html)) is Ending.REFUSED
    article = f"<title>{name}</title><pre>{escape(html)}</pre><script>menu()</script>"
    assert ending(answer(200, article)) is ending(answer(404, article)) is Ending.ANSWERED
    assert ending(answer(200, html + PROSE * 4)) is Ending.ANSWERED
    feed = answer(200, f"<rss><![CDATA[{html}]]></rss>", type="application/rss+xml")
    assert ending(feed) is Ending.ANSWERED


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (202, {"SG-Captcha": "challenge"}, Ending.REFUSED),
        *((status, {}, Ending.REFUSED) for status in (401, 403, 429, 430, 454, 455)),
        (503, {"Retry-After": "5"}, Ending.REFUSED),
        (503, {}, Ending.SITE_FAILED),
        (500, {}, Ending.SITE_FAILED),
        (404, {}, Ending.ANSWERED),
    ],
)
def test_status_and_headers_tell_whose_doing_it_is(status, headers, expected):
    assert ending(answer(status, "<p>Hej", headers)) is expected
