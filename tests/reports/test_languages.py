"""An agency's reports in Chromium: three languages, phone and desktop, dark and print."""

import re
from itertools import product

from kodybot.config import LANGUAGES
from kodybot.demo.server import Answer, text_file
from kodybot.demo.shopify import Store
from tests.support.english import english_in
from tests.support.phone import fits, phone
from tests.support.wire import links, page

NOTE = "Rättas på <b>fredag</b>"
FAULTS = (
    "cart-error page-price json-ld-stock noindex policy-missing liquid-error robots-ai feed-field "
    "ucp-uncached search-empty two-periods dead-link no-alt no-social hreflang sitemap-broken"
)
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 40"><rect width="900" height="40"/></svg>'
OUR_WORDS = """() => {
    const copy = document.body.cloneNode(true)
    copy.querySelectorAll('[translate=no]').forEach(node => node.remove())
    return copy.textContent
}"""
PRINTS_ALL = """() => [...document.querySelectorAll('.row:not(.technical *), .case')]
    .every(node => node.checkVisibility())"""
# The lowest contrast of any text with the nearest ground behind it, as WCAG reckons it.
CONTRAST = """() => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(n => n / 255)
            .map(n => n <= .04045 ? n / 12.92 : ((n + .055) / 1.055) ** 2.4)
        return .2126 * r + .7152 * g + .0722 * b + .05
    }
    const ground = node => {
        const colour = node ? getComputedStyle(node).backgroundColor : 'rgb(255, 255, 255)'
        return colour.startsWith('rgba') ? ground(node.parentElement) : colour
    }
    return Math.min(...[...document.querySelectorAll('body *:not(svg *)')]
        .filter(node => [...node.childNodes].some(each => each.nodeType == 3 && each.data.trim()))
        .map(node => light(getComputedStyle(node).color) / light(ground(node)))
        .map(ratio => Math.max(ratio, 1 / ratio)))
}"""


def test_every_report_is_fit_to_send(cli, serve, tmp_path):
    store, shut = serve(Store(*FAULTS.split()).routes), serve({"*": Answer(status=403)})
    robots = text_file("User-agent: OAI-SearchBot\nDisallow: /")
    routes = {"/": links("/a", "/b", "/c", "/d", "/busy"), "/busy": Answer(status=500)}
    site = serve(routes | {"/robots.txt": robots, "/sale": page("<h1>Kop</h1><p>249,50 kr.</p>")})
    well = serve(Store().routes)
    rows = (
        "client,language,url,role,status,platform",
        f"Frisk,en,{well.url},store,connected,",
        f"Stängd,da,{shut.url},store,connected,",
        f"Keramikverkstadsaktiebolaget Halland,sv,{store.url},store,connected,",
        f"Keramikverkstadsaktiebolaget Halland,sv,{site.url},customer,,woocommerce",
        *(
            f"Keramikverkstadsaktiebolaget Halland,sv,{site.url}/{p},advert,,"
            for p in ("sale", "x")
        ),
    )
    (sheet := tmp_path / "clients.csv").write_text("\n".join(rows))
    (tmp_path / "logo.svg").write_text(LOGO)
    (config := tmp_path / "config.toml").write_text(
        'agency_name = "Byrå <&>"\nagency_logo = "logo.svg"'
    )
    cli.env["KODYBOT_CONFIG"] = str(config)
    cli.run("sites", "add", sheet)
    cli.crawl("todas_night_watch", weekly="yes")
    cli.crawl("todas_audit", store.url)
    cli.crawl("kody_pixel_check", f"{site.url}/sale")
    for task in ("kody_link_check", "kody_destination_check", "kody_ai_access"):
        cli.crawl(task)
    (cart,) = cli.run("findings", "--check", "add-to-cart-failed", "--json").lines
    cli.run("findings", "ack", cart["id"], "--note", NOTE)

    with phone() as tab:
        tab.goto(f"file://{cli.run('report', '--all', '-o', tmp_path / 'own').out.strip()}")
        for row, (name, language) in enumerate(
            (("Keramik", "sv"), ("Stängd", "da"), ("Frisk", "en"))
        ):
            tab.locator(".clients a").nth(row).click()
            assert tab.inner_text("h1").startswith(name)
            assert tab.get_attribute("html", "lang") == language
            if language == "sv":
                assert tab.locator(".first .finding").count() == 3
                first = tab.locator(".finding").first.inner_text()
                assert "varukorgen" in first and NOTE in first and "Så gör du i Shopify" in first
            tab.go_back()

        for language, more in zip(
            LANGUAGES, (["--month", "this"], [], ["--month", "this"]), strict=True
        ):
            cli.run("report", "--all", "--language", language, *more, "-o", tmp_path / language)
            for path in (tmp_path / language).iterdir():
                tab.goto(path.as_uri())
                words = tab.evaluate(OUR_WORDS)
                assert language == "en" or english_in(words) == [], (path, words)
                assert language == "en" or not re.search("(?i)kodybot|todas", words)
                assert tab.inner_text(".agency") == "Byrå <&>"
                assert tab.evaluate("document.images[0].naturalWidth") > 0
                for width, (media, scheme) in product(
                    (320, 1280), (("screen", "light"), ("screen", "dark"), ("print", "dark"))
                ):
                    tab.set_viewport_size({"width": width, "height": 700})
                    tab.emulate_media(media=media, color_scheme=scheme)
                    assert fits(tab) and tab.evaluate(CONTRAST) >= 4.5, (path, width, media, scheme)
                    ink = tab.evaluate("getComputedStyle(document.body).color")
                    assert (int(re.findall(r"\d+", ink)[0]) > 128) == (
                        (media, scheme) == ("screen", "dark")
                    )
                assert tab.evaluate(PRINTS_ALL)
