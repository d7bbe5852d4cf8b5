from hypothesis import given
from hypothesis import strategies as st

from kodybot.reading.advert import read_advert
from kodybot.reading.article import take_article
from kodybot.reading.document import Document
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
    article = take_article(Document(page(body, head=head), URL), URL, 200)
    assert (article.text, article.published_at) == (
        "The bridge opens.",
        "2026-03-17T09:30:00+00:00",
    )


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
    assert b"<" not in take_article(Document(html, URL), URL, 200).text.encode()
