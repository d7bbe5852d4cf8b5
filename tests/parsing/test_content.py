"""What is content stays, as text and as Markdown, and what is around it goes."""

import pytest

from kodybot.kody.advert import read_advert
from kodybot.parsing.document import Document
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.text import take_readable_text

URL = "https://a.test/"
PROSE = "".join(
    f"<p>Part {n}: {'the pump draws water from the well and fills the tank, ' * 6}slowly.</p>"
    for n in range(6)
)
LINKS = "".join(f'<li><a href="/{n}">GONE, another page, number {n}</a></li>' for n in range(4))
FRAMES = [
    "<main><h1>Pumps</h1>{}</main>",
    "<article><h1>Pumps</h1>{}</article><footer>Legal</footer>",
    '<ul class="menu"><li><a href="/">Home</a></ul><div class="body"><h1>Pumps</h1>{}</div>',
]
ORDERS = ["{prose}{part}", "{part}{prose}", "{prose}{part}{prose}"]
SECTION = f'<section id="use"><h2>Use</h2>{PROSE}</section>'


def readings(part, orders=ORDERS):
    for frame in FRAMES:
        for order in orders:
            for prose in (PROSE, SECTION, f"<div>{PROSE}</div>"):
                html = frame.format(order.format(prose=prose, part=part))
                yield html, take_readable_text(Document(html, URL))
                yield html, take_markdown(Document(html, URL))


@pytest.mark.parametrize(
    "part",
    [
        # Short lines beside long ones.
        "<section><h2>KEPT</h2><p>KEPT 230 V</p><p>KEPT 50 Hz</p></section>",
        "<div><p>KEPT 230 V</p><p>KEPT 50 Hz</p></div>",
        "<div><pre>KEPT --start</pre></div>",
        "<div><table><tr><td>KEPT<td>1<tr><td>KEPT<td>2</table></div>",
        "<dl><dt>KEPT<dd>KEPT</dl>",
        "<ul><li><span>KEPT</span><li><p>KEPT</p></ul>",
        # Repeats.
        "<h2>A</h2><p>KEPT from children.</p><h2>B</h2><p>Fine.</p><h2>C</h2><p>KEPT from children.</p>",
        "<div><h3>A</h3><div>KEPT in stock</div><h3>B</h3><div>KEPT in stock</div></div>",
        "<p>KEPT, and once again<br>KEPT, and once again</p>",
        # One word in a name.
        '<section id="date-formats"><h2>KEPT dates</h2><p>KEPT as ISO.</p></section>',
        '<section id="login"><h2>KEPT signing in</h2><img src="a.png"><p>KEPT: sign up.</p></section>',
        '<section id="cookies"><h2>Cookies KEPT</h2><p>KEPT: it uses cookies.</p></section>',
        '<section id="comments"><h2>Comments KEPT</h2><p>KEPT after a hash.</p></section>',
        '<section id="related-work"><h2>Related KEPT</h2><p>KEPT by Lee.</p></section>',
        '<div class="section" id="share-links"><h2>KEPT</h2><p>KEPT for a day.</p></div>',
        '<div class="social-security"><h2>KEPT</h2><p>KEPT by law.</p><p>KEPT.</p></div>',
        '<table><tr><td><p class="func_signature">KEPT(x)</p><p>KEPT</p></table>',
        '<p class="disclaimer">KEPT dry.</p><p class="date">KEPT 1 May</p>',
        '<h2 id="gdpr-title">KEPT</h2><p class="gdpr-paragraph">KEPT safe.</p>',
        '<p class="MsoHeader">KEPT</p><p class="comment">KEPT</p>',
        '<ul class="menu"><li class="menu-item">KEPT soup 9<li class="menu-item">KEPT pie 7</ul>',
        '<div class="field field--label-visually_hidden"><p>KEPT</p></div>',
        '<div style="backface-visibility: hidden"><p>KEPT</p></div>',
        '<div class="sidebar"><p>KEPT history</p><p>KEPT: the first pumps were of wood.</p></div>',
        '<div class="type-signature">KEPT(<a href="/t">KEPT LongTypeName</a>)</div>',
        '<dl class="meta"><dt>KEPT<dd>KEPT 2 kg</dl>',
        '<aside class="callout warning"><p>KEPT off the floor.</p></aside>',
        "<figure><figcaption>KEPT listing</figcaption><pre>KEPT</pre></figure>",
        "<blockquote><p>KEPT it simple.</p><footer>KEPT Lee</footer></blockquote>",
        '<h2 class="header-anchor-widget">KEPT<div><a href="#a">#</a></div></h2><p>KEPT.</p>',
        # Links.
        '<ul><li>KEPT air<li><a href="/a">KEPT a blocked valve</a><li>KEPT frost<li><a href="/b">KEPT a worn seal</a></ul>',
        '<p>KEPT for:</p><ul><li><a href="/a">KEPT Python</a><li><a href="/b">KEPT Java</a></ul>',
        '<table><tr><td><a href="/a">KEPT</a><td><a href="/b">KEPT</a></table>',
        '<p>KEPT in <a href="/a">the maker\'s guide to KEPT pumps of every size and age</a>.</p>',
        # One click away.
        "<h3><button>KEPT wet</button></h3><div>KEPT.</div>",
        "<details><summary>KEPT</summary><p>KEPT.</p></details>",
        '<p>KEPT:</p><div role="tabpanel" hidden><p>KEPT on Windows.</p></div>',
        "<p>KEPT: press <button>KEPT</button> now.</p>",
    ],
)
def test_content_is_kept(part):
    for html, text in readings(part):
        assert text.count("KEPT") == part.count("KEPT"), html.replace(PROSE, "…")


@pytest.mark.parametrize(
    "part",
    [
        '<div class="cookie-banner"><p>GONE</p></div>',
        '<div id="cookies">We use cookies, GONE. <button>GONE</button></div>',
        '<div class="share"><a href="/f">GONE</a> <a href="/x">GONE</a></div>',
        '<div class="newsletter"><h2>GONE newsletter</h2><p>GONE</p><input type="email"></div>',
        '<div class="newsletter">Subscribe to hear of GONE offers.</div>',
        '<div class="ad">Advertisement GONE</div>',
        '<div class="author-bio"><p>GONE writes about pumps.</p></div>',
        '<p class="byline">By GONE</p>',
        f'<section id="related"><h2>Related GONE</h2><ul>{LINKS}</ul></section>',
        f"<h2>Read more GONE</h2><ul>{LINKS}</ul>",
        f'<div role="navigation">GONE<ul>{LINKS}</ul></div>',
        '<section id="comments"><h2>Comments GONE</h2><div class="comment">GONE</div></section>',
        '<div class="navfooter"><table><tr><td>GONE chapter<td><a href="/">Up</a></table></div>',
        '<figure><img src="a.png"><figcaption>GONE</figcaption></figure>',
        '<span class="screen-reader-text">GONE</span>',
    ],
)
def test_boilerplate_goes(part):
    for html, text in readings(part):
        assert "GONE" not in text and "Part 5" in text, html.replace(PROSE, "…")


def test_a_block_that_is_there_for_each_screen_size_is_read_once():
    block = "<div><h2>ONCE</h2><p>A pump for every well and every purse, delivered to your door within the week.</p></div>"
    assert {text.count("ONCE") for _, text in readings(block * 2)} == {1}


def test_every_post_of_a_thread_is_kept_however_long_one_is():
    posts = "".join(
        f'<div class="post"><b>Ann</b>{text}</div>' for text in ("<p>Why?", PROSE, "<p>Thanks.")
    )
    lines = take_readable_text(Document(f"<h1>Pumps</h1>{posts}", URL)).split("\n")
    assert {"Why?", "Thanks."} < set(lines)


@pytest.mark.parametrize(
    "around", ["<nav><a href=/>Home</a><div>{}</div>", "<main hidden>Wait.</main><main>{}</main>"]
)
def test_content_is_found_in_a_page_that_misplaces_it(around):
    assert "Part 5" in take_readable_text(Document(around.format(PROSE), URL))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "10<sup>3</sup> l, 10<sup>-3</sup> m, 49<sup><b>90</b></sup>lei",
            "10^3 l, 10^-3 m, 49^90 lei",
        ),
        ("2<sup>n+1</sup>, 2<sup>n</sup>, 49<sup>kr</sup>", "2^(n+1), 2^n, 49 kr"),
        ("1<sup>st</sup>, Acme<sup>®</sup>, <sup>$</sup>5", "1st, Acme®, $5"),
        ("H<sub>2</sub>O, 101<sub>2</sub>, x<sub>i</sub>", "H2O, 101_2, x_i"),
        ("<sup>1</sup>See <sub>the small print</sub>", "1 See the small print"),
        ("<del>40</del><ins>30</ins> lei", "40 30 lei"),
        ("Unter&shy;nehmen, Sjätte <nobr>AP-fonden</nobr>", "Unternehmen, Sjätte AP-fonden"),
        ("<ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>へ", "港(みなと)へ"),
        ("He said <q>no</q>", "He said “no”"),
        (
            "So <math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
            "So 1/(x^2)",
        ),
        (
            '<span class="katex"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">'
            'x^2</annotation></semantics></math><span class="katex-html">x2</span></span>',
            "x^2",
        ),
        ('<p><script type="math/tex">a+b</script> or <img class="math" alt="c/d">', "a+b or c/d"),
        ("<table><tr><td><p>Rate <i>r</i>, then -3<i>r</i>/2.</table>", "Rate r, then -3r/2."),
        ("<pre><div>if a:</div><div>  <span>b</span></div></pre>", "if a:\n  b"),
    ],
)
def test_text_says_what_the_page_says(html, expected):
    assert take_readable_text(Document(html, URL)) == expected


def test_an_advert_does_not_join_a_raised_figure_to_its_number():
    assert read_advert(Document("<p>49<sup>90</sup> lei", URL), URL, 200).text == "49^90 lei"


def test_a_long_table_of_contents_does_not_outweigh_a_short_page():
    html = f"<div><h2>Valves</h2><p>Oil them.</p></div><div><ul>{LINKS * 200}</ul></div>"
    assert take_readable_text(Document(html, URL)).startswith("Valves\nOil them.")


def test_only_a_style_that_hides_hides_from_an_advert():
    html = '<p style="backface-visibility: hidden">Lamp<p style="top:0;display : none">Thanks'
    assert read_advert(Document(html, URL), URL, 200).text == "Lamp"


@pytest.mark.parametrize(
    "html",
    [
        f"<main><h1>Pumps</h1>{PROSE}</main><main><h2>KEPT</h2>{PROSE}</main>",
        f'<div role="main"><main><h1>Pumps</h1>{PROSE}</main><h2>KEPT</h2>{PROSE}</div>',
        f"<main><h1>Pumps</h1><p>An introduction.</p></main><article><p>KEPT.</p>{PROSE}</article>",
        '<table><tr><td>Pro<td><span><svg aria-label="KEPT"></svg></span><tr><td>Free<td>-</table>',
        "<table><tr><td>Pro<td><svg><title>KEPT</title></svg><tr><td>Free<td>-</table>",
    ],
)
def test_content_beside_the_main_element_or_drawn_in_a_cell_stays(html):
    assert "KEPT" in take_readable_text(Document(html, URL))
    assert "KEPT" in take_markdown(Document(html, URL))
