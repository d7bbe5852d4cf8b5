from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from kodybot.parsing.document import Document
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.text import take_readable_text

INTRO = "The harbour office publishes these notes for everyone who sails here."
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def document(body):
    html = f"<nav>Menu</nav><main><p>{INTRO}</p>{body}</main><footer>Legal</footer>"
    return Document(html, "https://a.test/")


def markdown(body):
    return take_markdown(document(body)).removeprefix(INTRO).removeprefix("\n\n")


def cells(table):
    rendered = LexborHTMLParser(render(markdown(f"<table>{table}</table>")))
    return [[cell.inner_html for cell in row.css("th, td")] for row in rendered.css("tr")]


def test_structure_is_kept_and_menus_are_not():
    assert markdown(
        "<h2>Fees</h2><ol><li>Pay <b>first</b><ul><li>in cash</li></ul></li><li>Moor</li></ol>"
        "<table><tr><th>Boat</th><th>Fee</th></tr><tr><td>a|b</td><td>9</td></tr></table>"
        "<blockquote><p>Mind the tide.</p></blockquote><pre>if x:\n  go()</pre>"
    ) == (
        "## Fees\n\n1. Pay **first**\n   - in cash\n2. Moor\n\n"
        "| Boat | Fee |\n| --- | --- |\n| a\\|b | 9 |\n\n"
        "> Mind the tide.\n\n```\nif x:\n  go()\n```"
    )


def test_a_pages_words_never_become_markup():
    words = "# ![a](//b.test/c) &lt;img src=x&gt; *not bold* `x`"
    assert MarkdownIt().render(markdown(f"<p>{words}</p>")) == f"<p>{words}</p>\n"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<pre>cd /srv<br>make all</pre>", "```\ncd /srv\nmake all\n```"),
        ("<pre><div>a</div><div><br></div><div>  b</div></pre>", "```\na\n\n  b\n```"),
        ("<pre><span>a\n</span><span>\tb</span>\n\nc\n</pre>", "```\na\n\tb\n\nc\n```"),
        ('<pre><code class="hljs language-c++">a</code></pre>', "```c++\na\n```"),
        ('<div class="highlight-sql x"><div><pre>a</pre></div></div>', "```sql\na\n```"),
        ('<pre data-lang="a`b" class="lang-js">```</pre>', "````js\n```\n````"),
        ('<pre><span class="linenos">1</span><a href="/x">x</a> = 1</pre>', "```\nx = 1\n```"),
        ("<table><tr><td class=linenos><pre>1</pre><td><pre>a</pre></table>", "```\na\n```"),
        ('<pre>a <span class="hljs-comment"># why</span></pre>', "```\na # why\n```"),
        ("<ul><li>Run<pre>a\n\nb</pre></ul>", "- Run\n\n  ```\n  a\n\n  b\n  ```"),
        ("<pre>n = 10<sup>3</sup></pre>", "```\nn = 10^3\n```"),
        ("<blockquote><pre>a</pre>b</blockquote>", "> ```\n> a\n> ```\n>\n> b"),
        ("<code>a`b</code> <code><b>c</b><i>_d</i></code>", "`` a`b `` `c_d`"),
    ],
)
def test_code_keeps_its_lines_and_language(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ol start=4><li>a<li hidden>x<li>b<li value=9>c<li>d</ol>", "4. a\n5. b\n9. c\n10. d"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol type=a start=2><li>x</ol><ol type=I start=4><li>y</ol>", "- b. x\n\n- IV. y"),
        ("<ul><li>a<ol start=3><li>b</ol></ul>", "- a\n\n  3. b"),
        ("<ol><li>a</li><ol><li>b</li></ol><li>c</li></ol>", "1. a\n   1. b\n2. c"),
        ("<ul><li> <div>a</div><ul><li><p>b</p></ul><li><p>c</ul>", "- a\n  - b\n- c"),
        ("<ol><li><p>a</p><p>b</p><li>c</ol>", "1. a\n\n   b\n2. c"),
    ],
)
def test_lists_keep_their_numbers_and_depth(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>3</sup> litres, 49<sup>90</sup> lei", "10^3 litres, 49^90 lei"),
        ("<del>40 lei</del> 30 lei", "~~40 lei~~ 30 lei"),
        ("Was<s>$40</s>$30 (<del>50</del>).", "Was ~~$40~~ $30 (~~50~~)."),
        ('<span style="text-decoration: line-through">40</span> 30', "~~40~~ 30"),
        ('See <a href="/rules#fees">fees</a>.', "See [fees](https://a.test/rules#fees)."),
        ('See <a href="#a (b)">it</a>.', "See [it](https://a.test/#a%20%28b%29)."),
        ('Ask <a href="mailto:a@a.test">us</a>', "Ask [us](mailto:a@a.test)"),
        ('Do <a href="javascript:x()">not</a>', "Do not"),
        ('Go!<a href="/a">a <b>b</b> c</a>', "Go\\![a **b** c](https://a.test/a)"),
        ("An <em>odd </em>space, <b>T</b>hen <i>a</i><i>b</i>", "An *odd* space, Then *ab*"),
        ("snake_case and __init__", "snake_case and \\_\\_init\\_\\_"),
        ("1. May<br>- no list", "1\\. May  \n\\- no list"),
        ('<h2>Fees<div><a href="#f">#</a></div> 2027</h2>', "## Fees 2027"),
        ('<h2><a href="#f">Fees</a><a href="#f">¶</a></h2>', "## Fees"),
        ('<a href="/c"><h3>Card</h3></a>', "### [Card](https://a.test/c)"),
    ],
)
def test_running_text_says_what_the_page_says(html, expected):
    assert markdown(f"<div>{html}</div>") == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "<tr><th colspan=2>Size<th>Price<tr><td rowspan=2>S<td>1<td>5<tr><td>2<td>6",
            [["Size", "Size", "Price"], ["S", "1", "5"], ["S", "2", "6"]],
        ),
        (
            "<thead><tr><th rowspan=9>A<th>B<tfoot><tr><td>sum<td>3<tbody><tr><td colspan=99>All"
            "<tr><td>a<td rowspan=0>1<tr><td>b",
            [["A", "B"], ["All", ""], ["a", "1"], ["b", "1"], ["sum", "3"]],
        ),
        (
            "<tr><td>A<td>B<tr><td><p>x</p><p>y</p><td>12<br>34<tr><td><ul><li>red<li>blue</ul><td>",
            [["A", "B"], ["x<br>y", "12<br>34"], ["- red<br>- blue", ""]],
        ),
        (
            '<tr><th>A<th hidden>x<th>B<tr><td><a href="/r#f">a|b</a><td><img alt="Yes">',
            [["A", "B"], ['<a href="https://a.test/r#f">a|b</a>', "Yes"]],
        ),
        (
            "<tr><th>A<th>B<tr><td><pre>a|b\nc</pre><td><table><tr><td>1<td>2<tr><td>3<td>4</table>",
            [["A", "B"], ["<code>a|b</code><br><code>c</code>", "1 2<br>3 4"]],
        ),
    ],
)
def test_each_value_of_a_table_is_under_its_heading(table, expected):
    assert cells(table) == expected


def test_a_table_keeps_its_caption_and_a_layout_is_no_table():
    table = "<table><caption>Fees</caption><tr><td>a<td>b<tr><td>c<td>d</table>"
    written = "Fees\n\n| a | b |\n| --- | --- |\n| c | d |"
    assert markdown(table) == written
    assert markdown(f"<table><tr><td><h2>Port</h2><td>x<tr><td>{table}<td></table>") == (
        f"## Port\n\nx\n\n{written}"
    )


@pytest.mark.parametrize(
    "html",
    [
        "<table>" + "<tr><td colspan=1000 rowspan=1000>x<td>y" * 500,
        "<table><tr>" + "<td>x" * 2000 + "<tr><td>y" * 2000,
        "<ul><li>x" * 450,
        "<table><tr><th>a<th>b<tr><td>x<td>" * 200,
        f'<a href="/{"a" * 1900}">' + "<p>x" * 20_000,
    ],
    ids=["spans", "ragged", "lists", "tables", "link"],
)
def test_the_markdown_grows_no_faster_than_the_page(html):
    written = markdown(html)
    assert written.count("x") >= html.count(">x")
    assert len(written) < 30 * len(html)


@pytest.mark.parametrize("length", range(68, 80))
def test_markdown_is_cut_only_after_the_length_asked_for(length):
    whole, cut = (take_markdown(document("<li>ab" * 9), most) for most in (1000, length))
    assert whole.startswith(cut) and length < len(cut) < len(whole)


WORDS = st.lists(
    st.sampled_from([*"ab1 *_`~[]()<>!#-+.|\\:=&", "amp;", "<img src=x>", "1. ", "---"]), max_size=5
).map(lambda words: escape("".join(words)))
TAGS = "b i code del p li ul ol blockquote h2 pre br table tr td th span".split()
MARKUP = st.sampled_from([f"<{end}{tag}>" for tag in TAGS for end in ("", "/")] + ["<a href=/x>"])


@given(st.lists(WORDS | MARKUP, max_size=16))
def test_rendered_markdown_has_the_characters_of_the_text(pieces):
    html = "".join(pieces)
    rendered = LexborHTMLParser(render(take_markdown(document(html))))
    text, shown = take_readable_text(document(html)), rendered.body.text()
    if rendered.css_first("table"):
        # A list in a cell keeps its bullets and numbers as text.
        text, shown = (
            each.translate(dict.fromkeys(map(ord, "-.>123456"))) for each in (text, shown)
        )
    assert "".join(shown.split()) == "".join(text.split())
    assert not rendered.css_first("img, hr")
