"""The links in a text that is about to be published: HTML, Markdown or plain."""

import re
from pathlib import Path

from kodybot.errors import Unread, WrongCall
from kodybot.inputs.files import read_text
from kodybot.reading.document import Document
from kodybot.reading.text import remove

LONGEST_TEXT, MOST_LINKS = 1_000_000, 1000

_BARE = re.compile(r"""(?:https?://|(?<![\w@./-])www\.)[^\s<>"“”«»]{1,2048}""", re.IGNORECASE)
NOT_A_PAGE = re.compile(r"#|(?!https?:)[a-z][a-z+.-]*:", re.IGNORECASE).match


def read_links(path: Path) -> list[str]:
    """As written, so they may be relative. Markdown lets HTML and plain text through."""
    from markdown_it import MarkdownIt

    content = read_text(path)
    if "\0" in content or content.startswith(("PK\x03\x04", "%PDF")):
        raise WrongCall(f"{path} is not a text file. Save it as HTML, Markdown or plain text.")
    if len(content) > LONGEST_TEXT:
        raise WrongCall(f"{path} is longer than {LONGEST_TEXT:,} characters. Split it.")
    # Indented HTML is not an example of code, and an underscore in an address is no emphasis.
    markdown = MarkdownIt("commonmark").disable(["code", "emphasis"])
    is_html = path.suffix.lower() in (".html", ".htm")
    try:
        tree = Document(content if is_html else markdown.render(content), "").tree
    except Unread as unread:
        raise WrongCall(f"{path} cannot be read: {unread.reason}.") from None
    root = tree.body or tree.create_node("body")
    links = [
        (node.attrs.get("href") or node.attrs.sget("src")).strip()
        for node in root.css("a[href], img[src]")
    ]
    remove(root, "a[href], script, style, code, pre")
    links += map(_trimmed, _BARE.findall(root.text(separator=" ")))
    links = list(dict.fromkeys(link for link in links if link and not NOT_A_PAGE(link)))
    if len(links) > MOST_LINKS:
        raise WrongCall(f"{path} has more than {MOST_LINKS:,} links. Split it.")
    return links


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = address.rstrip(".,;:!?'’*_]")
    if address.endswith(")") and address.count(")") > address.count("("):
        address = address[:-1].rstrip(".,;:!?")
    return address if "://" in address[:8] else f"https://{address}"
