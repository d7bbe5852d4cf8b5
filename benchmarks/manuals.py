"""Counts the pages of software manuals that lose words, as text and as Markdown.

The manuals are Debian's packages. Those that the folder lacks are downloaded with apt-get and
unpacked there. A page's content is the element that its generator puts it in, and the page fails
if over 5% of that element's words are missing, links aside. "Extra" is the share of the text that
comes from outside the element.

Rules are made from the errors in the tuning manuals only. Of the others, only the total is shown.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import mean

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.reading import URL
from kodybot.parsing.document import Document
from kodybot.parsing.markdown import take_markdown
from kodybot.parsing.text import take_readable_text

MAIN = 'main, [role="main"]'
# For each generator: the content element, what in it is not content, and the packages.
GENERATORS = {
    "Sphinx": (
        f"{MAIN}, #yui-main",
        "",
        "python3.11-doc python-django-doc cmake-doc python-scrapy-doc python-sqlalchemy-doc"
        " python-pytest-doc bind9-doc developers-reference sphinx-doc python-pandas-doc"
        " python-attr-doc fish-common python-flask-doc",
    ),
    "DocBook": (
        "body",
        ".navheader, .navfooter, .NAVHEADER, .NAVFOOTER, .toc, .TOC",
        "postgresql-doc-15 wireshark-doc shorewall-doc debian-reference-en maint-guide privoxy"
        " nut-doc debian-faq gnucash-docs",
    ),
    "MkDocs": (
        f"{MAIN}, #main-content",
        "",
        "mkdocs-doc python-markdown-doc python-uvicorn-doc python-djangorestframework-doc freetype2-doc",
    ),
    "Doxygen": (
        "div.contents",
        ".ttc",
        "libeigen3-doc libjsoncpp-doc imagemagick-6-doc libsdl2-doc",
    ),
    "Texinfo": ("body", ".header, body > p:has(font)", "octave-doc zsh-doc maxima-doc r-doc-html"),
    "BoostBook": ("body > div:is(.refentry, .section, .chapter)", ".toc", "libboost1.74-doc"),
    "Publican": ("body > div:is(.section, .chapter)", ".toc", "debian-handbook"),
    "LaTeX2HTML": ("body", ".navigation", "gnuplot-doc"),
    "QDoc": (".mainContent", ".sidebar", "qtbase5-doc-html"),
    "Scribble": ("div.main", ".navsettop, .navsetbottom, .versionbox", "racket-doc"),
    "mdBook and rustdoc": (MAIN, ".out-of-band, .src-line-numbers", "rust-doc"),
    "Groovydoc": (f"{MAIN}, .contentContainer", ".bottomNav, .subNav", "groovy-doc"),
    "LilyPond": ("#main", ".nav_table, #footer", "lilypond-doc-html"),
    "SWI-Prolog": ("body", ".navigate", "swi-prolog-doc"),
    "POV-Ray": (".Content", ".HeaderFooter", "povray-doc"),
    "CUPS": ("body", ".contents, .cups-header, .cups-footer", "cups-server-common"),
    "Valgrind": ("body > div:is(.chapter, .article)", ".toc", "valgrind"),
    "ocamldoc": ("body", ".navbar", "libbatteries-ocaml-doc"),
    "Nim": ("#content", "", "nim-doc"),
    "FPDoc": ("body", "table.bar", "fp-docs-3.2.2"),
    "GAPDoc": ("body", '[class^="chlink"], #mathjaxlink, .foot, .contents', "gap-doc"),
    "pydoctor": (f"{MAIN}, body > .container-fluid", "", "twisted-doc"),
    "Graphviz": ("body", "", "graphviz-doc"),
    "Vim": ("body", "", "vim-doc"),
    "Javadoc": (MAIN, "", "ant-doc libcommons-lang3-java-doc"),
    "AsciiDoc": ("#content", "", "git-doc ntpsec-doc kicad-doc-en"),
    "gtk-doc": (".refentry, .chapter", "", "libglib2.0-doc"),
    "gi-docgen": ("#main", "", "libgtk-4-doc"),
    "rustdoc": ("#main-content", ".out-of-band, .src-line-numbers", "cargo-doc"),
    "Haddock": ("#content", "#synopsis, #table-of-contents", "libghc-aeson-doc"),
    "Apache": ("#page-content", "#quickview, .toplang", "apache2-doc"),
    "Erlang": ("#content", ".footer", "erlang-doc"),
    "Exim": ("#chapter", "", "exim4-doc-html"),
    "Node.js": ("#apicontent", "", "nodejs-doc"),
    "Postfix": ("body", "", "postfix-doc"),
    "Slurm": (MAIN, ".slurm-search", "slurm-wlm-doc"),
    "SQLite": ("body", ".nosearch", "sqlite3-doc"),
    "Tomcat": ("#content", "", "tomcat10-docs"),
}
MANUALS = {
    package: (content, furniture)
    for content, furniture, packages in GENERATORS.values()
    for package in packages.split()
}
HELD_OUT = (
    "freetype2-doc libbatteries-ocaml-doc r-doc-html kicad-doc-en nim-doc fp-docs-3.2.2 gap-doc"
    " nut-doc debian-faq twisted-doc graphviz-doc libsdl2-doc python-flask-doc gnucash-docs"
).split()
MOST_LOST, FEWEST_WORDS = 0.05, 30

_UNSHOWN = 'script, style, noscript, svg, iframe, object, video, nav, button, select, [hidden], [style*="display:none"], [style*="display: none"]'
_APART = "p, div, li, dt, dd, td, th, pre, br, h1, h2, h3, h4, h5, h6, caption, summary, blockquote, sup, sub, img"
_LINK = "0link0"
_render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def pages(folder: Path, package: str, most: int) -> Iterator[tuple[Path, str, LexborNode]]:
    """A sample of a manual's pages: each one's file, its HTML and its content element."""
    unpacked = folder / package
    if not unpacked.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as downloads:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=downloads, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(downloads).iterdir(), unpacked], check=True)
    content, furniture = MANUALS[package]
    files = [path for path in unpacked.rglob("*.html") if path.is_file() and not path.is_symlink()]
    for path in sorted(files, key=lambda path: sha256(bytes(path.relative_to(folder))).digest()):
        html = path.read_text(errors="replace")
        if element := LexborHTMLParser(html).css_first(content):
            for node in reversed(element.css(f":is({_UNSHOWN}, {furniture or 'nav'})")):
                node.decompose()
            if unlinked_words(element).total() >= FEWEST_WORDS:
                yield path, html, element
                if not (most := most - 1):
                    return


def text_in(element: LexborNode) -> str:
    copy = element.clone()
    for node in copy.css(_APART):
        node.insert_before(" ")
        node.insert_after(" ")
    return copy.text()


def words(text: str) -> Counter:
    return Counter(re.findall(r"\w+", text.lower()))


def unlinked_words(element: LexborNode) -> Counter:
    copy = element.clone()
    for link in reversed(copy.css("a[href]")):
        link.replace_with(_LINK)
    return Counter({word: n for word, n in words(text_in(copy)).items() if _LINK not in word})


def measure(html: str, element: LexborNode) -> tuple[float, float, float]:
    """The shares lost as text and as Markdown, and the share that is extra."""
    wanted = unlinked_words(element)
    text = words(take_readable_text(Document(html, URL)))
    rendered = LexborHTMLParser(_render(take_markdown(Document(html, URL))))
    return (
        (wanted - text).total() / wanted.total(),
        (wanted - words(text_in(rendered.body))).total() / wanted.total(),
        (text - words(text_in(element))).total() / max(text.total(), 1),
    )


def report(name: str, shares: list[tuple[float, float, float]]) -> None:
    text, markdown, extra = zip(*shares, strict=True)
    failed = (mean(lost > MOST_LOST for lost in form) for form in (text, markdown))
    print(f"{name:32}{len(shares):6}{''.join(f'{x:10.2%}' for x in (*failed, mean(extra)))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100, help="at most so many of each manual")
    arguments = parser.parse_args()
    print(f"{'':32}{'pages':>6}{'text':>10}{'Markdown':>10}{'extra':>10}")
    tuning = [package for package in MANUALS if package not in HELD_OUT]
    for name, half in (("tuning", tuning), ("held out", HELD_OUT)):
        shares = [
            measure(html, element)
            for package in half
            for _, html, element in pages(arguments.folder, package, arguments.pages)
        ]
        report(f"{name}, {len(half)} manuals", shares)


if __name__ == "__main__":
    main()
