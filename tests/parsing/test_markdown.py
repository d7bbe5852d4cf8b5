from markdown_it import MarkdownIt

from kodybot.parsing.document import Document
from kodybot.parsing.markdown import take_markdown

INTRO = "The harbour office publishes these notes for everyone who sails here."


def markdown(body):
    html = f"<nav>Menu</nav><main><p>{INTRO}</p>{body}</main><footer>Legal</footer>"
    return take_markdown(Document(html, "https://a.test/")).removeprefix(f"{INTRO}\n\n")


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
