import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kodybot.codai.article import take_indexed_page
from kodybot.errors import Unread
from kodybot.kody.advert import read_advert
from kodybot.parsing.article import take_article
from kodybot.parsing.document import Document
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.outline import MAX_LINES
from kodybot.parsing.text import lines, take_readable_text, visible_copy, visible_part
from kodybot.web.directives import Directives
from tests.support.wire import page

URL = "https://shop.example/a/b"


def advert(body, head=""):
    return read_advert(Document(page(body, head=head), URL), URL, 200)


def test_visible_text_has_a_line_for_each_block_and_nothing_hidden():
    found = advert(
        "<div>One\n <b>wo</b>rd<br>Two</div><table><tr><td>a</td><td>b</td></tr></table>"
        '<p hidden>x</p><p style="DISPLAY: none">x</p><template>x</template><style>x{}</style><!--x-->'
    )
    assert found.text == "One word\nTwo\na b"


def test_buttons_links_and_images_in_their_usual_disguises():
    found = advert(
        '<input type="submit" value="Send"><button aria-label="Close"></button>'
        '<a class="btn-primary" href="c">Buy</a><a href="javascript:x()">no</a>'
        '<a href="/"><img srcset="s.png 1x, l.png 2x" alt="Logo"></a>',
        '<base href="/base/">',
    )
    assert found.buttons == ["Send", "Close", "Buy"]
    assert [(link.url, link.text) for link in found.links] == [
        ("https://shop.example/base/c", "Buy"),
        ("https://shop.example/", "Logo"),
    ]
    assert [image.url for image in found.images] == ["https://shop.example/base/l.png"]


def test_an_article_is_its_main_text_and_date():
    head = '<meta property="article:published_time" content="2026-03-17T09:30:00Z">'
    body = "<header>Logo</header><nav>Menu</nav><div><p>The bridge opens.</p></div><footer>Fine</footer>"
    article = take_indexed_page(Document(page(body, head=head), URL), URL, 200, Directives())
    assert (article.text, article.published_at) == (
        "The bridge opens.",
        "2026-03-17T09:30:00+00:00",
    )


def test_an_article_says_which_of_its_lines_are_headings():
    body = "<h1>Tides</h1><pre>a\n\nb</pre><h3><a href=#x>Neap</a></h3><p>Low.</p>"
    article = take_article(Document(page(body), URL))
    lines = article.text.split("\n")
    assert [(lines[number], level) for number, level in article.headings] == [
        ("Tides", 1),
        ("Neap", 3),
    ]


@pytest.mark.parametrize(
    "doctype", ['html SYSTEM "about:legacy-compat"', 'html PUBLIC "" "x"', 'html PUBLIC "x"', ""]
)
def test_any_doctype_is_read(doctype):
    html = f"<!DOCTYPE {doctype}><p>Open today."
    assert read_advert(Document(html, URL), URL, 200).text == "Open today."
    assert take_markdown(Document(html, URL)) == "Open today."


def readable(body):
    return take_readable_text(Document(page(body), URL)).split("\n")


def prose(topic, count=6):
    return [
        f"{topic} {n}: " + "the river rose and the town waited, " * 8 + "again."
        for n in range(count)
    ]


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


STORY = prose("Story")
LINKS = "".join(f'<li><a href="/{n}">Another page, number {n}</a></li>' for n in range(5))
FRAME = (
    f'<header>Logo</header><ul class="main-menu">{LINKS}</ul><script>run()</script>'
    f'<div id="cookieBanner">{paragraphs(prose("Cookies", 2))}</div>{{}}'
    f"<aside>Elsewhere</aside><footer>{paragraphs(prose('Terms', 2))}</footer>"
)


@pytest.mark.parametrize(
    "around", ["{}", "<main>{}</main>", FRAME, FRAME.format("<main>{}</main>")]
)
@pytest.mark.parametrize("text", [["Open today."], STORY[:1], STORY])
def test_plain_text_is_kept_whole_and_without_its_frame(around, text):
    assert readable(around.format(paragraphs(text))) == text


@pytest.mark.parametrize(
    "beside",
    [
        f"<ul>{LINKS}</ul>",
        '<div class="share-bar">Tell a friend</div>',
        f'<div id="comments">{paragraphs(prose("Comment", 20))}</div>',
        "<figure><figcaption>The river</figcaption></figure>",
        '<p style="display: none">Thanks</p>',
    ],
)
def test_what_stands_beside_an_article_is_left_out(beside):
    assert readable(f"<article><h1>Flood</h1>{paragraphs(STORY)}{beside}</article>") == [
        "Flood",
        *STORY,
    ]


def test_teasers_do_not_outweigh_an_article():
    teasers = "".join(
        f'<div><h3><a href="/">A headline of another story, {n}</a></h3><p>{line}</p></div>'
        for n, line in enumerate(prose("Teaser", 8))
    )
    assert readable(f"<div>{paragraphs(STORY)}</div><div>{teasers}</div>") == STORY


@pytest.mark.parametrize("name", ["comment", "has-sidebar", "author", "hidden md:block"])
def test_a_name_that_covers_all_the_content_is_not_believed(name):
    posts = "".join(f'<div class="{name}">{line}</div>' for line in STORY)
    assert readable(f"<h1>Flood</h1>{posts}") == ["Flood", *STORY]


def test_a_listing_keeps_its_links():
    names = [f"Hand-thrown mug number {n}" for n in range(30)]
    assert readable("".join(f'<div><a href="/">{name}</a></div>' for name in names)) == names


@pytest.mark.parametrize("around", ["<noscript>{}</noscript>", "<div hidden>{}</div>"])
def test_hidden_text_is_read_only_when_it_is_all_there_is(around):
    hidden = around.format(paragraphs(prose("Hidden")))
    assert readable(f"<div></div>{hidden}") == prose("Hidden")
    assert readable(f"<p>Open today.</p>{hidden}") == ["Open today."]


def test_code_and_tables_keep_their_lines():
    body = "<pre>if a:\n  <b>b</b>()</pre><table><tr><td>a<td>b<tr><td>c<td>d</table>e<br>f"
    assert readable(body) == ["if a:", "  b()", "a b", "c d", "e", "f"]


def test_a_deep_page_is_refused_and_a_long_one_is_cut():
    with pytest.raises(Unread, match="nested"):
        readable("<div>" * 2000 + "x")
    assert len(readable("x<br>" * (MAX_LINES + 9))) == MAX_LINES


TAGS = (
    "a b div h1 main nav svg select table td template frameset title sup del img body html".split()
)
PIECES = [
    form.format(tag) for tag in TAGS for form in ("<{}>", "</{}>", "<{} hidden href src class>")
]


@given(st.lists(st.sampled_from([*PIECES, "12 kr", "99", "\0", "&#xD800;"]), max_size=25))
def test_any_tag_soup_is_read(pieces):
    html = "".join(pieces)
    assert "\uffff" not in read_advert(Document(html, URL), URL, 200).text
    assert b"<" not in take_readable_text(Document(html, URL)).encode()


def test_a_canonical_counts_in_the_head_as_a_browser_sees_it():
    link, pixel = '<link rel="canonical" href="/a">', '<noscript> <img src="p.gif"></noscript>'
    found = [
        Document(html, "https://shop.test/b").canonical
        for html in (f"<head>{pixel}{link}</head><p>Text", f"<head></head><p>Text{link}")
    ]
    assert found == ["https://shop.test/a", None]


@example(["<div hidden>", "<div>", "<main>", "one"])
@given(
    st.lists(
        st.sampled_from(
            [
                *"<main> </main> <div> </div> <p> <td> <a>a</a> <noscript> <dialog> one two".split(),
                *("<main hidden>", "<div hidden>", '<div class="sr-only">', "2<sup>3</sup>"),
                *('<div style="display: none">', '<main style="float: none">'),
            ]
        ),
        max_size=12,
    )
)
def test_a_visible_part_is_the_same_as_in_a_copy_of_the_whole(pieces):
    document = Document(page("".join(pieces)), URL)
    part, in_whole = visible_part(document, "main"), visible_copy(document).css_first("main")
    assert (part and lines(part)) == (in_whole and lines(in_whole))
