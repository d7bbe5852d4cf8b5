import asyncio
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from kodybot.errors import Unread, WrongCall
from kodybot.items.links import LinkAnswer
from kodybot.parsing.document import Document
from kodybot.parsing.text import remove
from kodybot.policy import NO_BODY
from kodybot.tasks import arguments
from kodybot.tasks.link_status import Link, judge, link_dead
from kodybot.todas.audit import AUDIT, StoreAudit, StoreAuditTask
from kodybot.todas.store import StoreTask
from kodybot.utils.files import is_plain_text, read_text
from kodybot.utils.times import iso
from kodybot.web.private_paths import is_private
from kodybot.web.urls import authority_of, redact, resolve, site_of

LONGEST_TEXT, MOST_LINKS = 1_000_000, 1000

_BARE = re.compile(r"""(?:https?://|(?<![\w@./-])www\.)[^\s<>"“”«»]{1,2048}""", re.IGNORECASE)
_NOT_ON_THE_WEB = re.compile(r"#|(?!https?:)[a-z][a-z+.-]*:", re.IGNORECASE).match


def read_links(path: Path) -> list[str]:
    """As written, so they may be relative. Markdown lets HTML and plain text through."""
    from markdown_it import MarkdownIt

    content = read_text(path)
    if not is_plain_text(content):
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
    links = list(dict.fromkeys(link for link in links if link and not _NOT_ON_THE_WEB(link)))
    if len(links) > MOST_LINKS:
        raise WrongCall(f"{path} has more than {MOST_LINKS:,} links. Split it.")
    return links


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = address.rstrip(".,;:!?'’*_]")
    if address.endswith(")") and address.count(")") > address.count("("):
        address = address[:-1].rstrip(".,;:!?")
    return address if "://" in address[:8] else f"https://{address}"


_SITES_AT_ONCE = 50


class LinkCheck(StoreAuditTask):
    """Tries the links in a text before it is published in a store."""

    name = "todas_link_check"
    policy = AUDIT.but(word="Lankkontroll", reads=NO_BODY, keeps=(*AUDIT.keeps, LinkAnswer))
    checks = (link_dead,)

    class Arguments(arguments.Arguments):
        text: Path | None = None

    args: Arguments

    def prepare(self) -> None:
        if not self.args.text:
            raise WrongCall(f"{self.name} needs -a text=FILE, in HTML, Markdown or plain text.")
        self.links, self.text_name = read_links(self.args.text), self.args.text.name
        if not self.queues:
            self.enqueue([store_for(self, self.links)])
        super().prepare()
        if len(self.named) > 1:
            raise WrongCall("A text is for one store. Name only that one with -a url=ADDRESS.")

    async def look(self, audit: StoreAudit) -> None:
        await try_links(audit, self.links, self.text_name)


def store_for(task: StoreTask, links: list[str]) -> str:
    """The store that the text links to most, or else the only one that is registered."""
    urls = filter(None, (resolve(link, "") for link in links))
    linked = Counter(s.url for url in urls if (s := task.stores.get(authority_of(url))))
    registered = {store.url for store in task.stores.values()}
    if not linked and len(registered) != 1:
        raise WrongCall("Say which connected store the text is for: -a url=ADDRESS.")
    return linked.most_common(1)[0][0] if linked else registered.pop()


async def try_links(audit: StoreAudit, links: list[str], text_name: str) -> None:
    base = audit.task.named[audit.store.url][0]
    by_site: dict[str, dict[str, None]] = {}
    for written in links:
        if url := resolve(written, base):
            by_site.setdefault(site_of(url), {})[url] = None
        else:
            audit.skip(written[:300], "it is not a valid address")
    queues = iter(by_site.values())

    async def work() -> None:
        for urls in queues:
            for url in urls:
                await _try_link(audit, url, text_name)

    await asyncio.gather(*(work() for _ in range(_SITES_AT_ONCE)))
    written_now = {redact(url) for urls in by_site.values() for url in urls}
    for finding in audit.earlier:
        if finding.about == text_name and finding.url not in written_now:
            audit.report.checked.add((finding.check, finding.url, text_name))


async def _try_link(audit: StoreAudit, url: str, text_name: str) -> None:
    """With one GET whose body is not read: a refused HEAD could not be followed by another try."""
    if is_private(url) and audit.owns(url):
        audit.skip(url, "it is a cart, checkout or login address, which is never asked")
    elif response := await audit.get(url):
        answer = judge(response, iso(audit.task.runtime.now()))
        if response.url != url:
            verdict = "redirected" if answer.verdict == "alive" else answer.verdict
            answer = replace(answer, verdict=verdict, location=redact(response.url))
        audit.items.append(replace(answer, url=redact(url)))
        audit.examine(Link(url, response.status, text_name, about=text_name))
