"""What codai's index keeps of a page."""

from hashlib import sha256

from kodybot.codai.items import INDEXED_LENGTH, IndexedPage
from kodybot.codai.terms import language_of
from kodybot.errors import Excluded
from kodybot.parsing.article import take_article
from kodybot.parsing.document import Document
from kodybot.parsing.soft_404 import is_soft_404
from kodybot.utils.times import iso
from kodybot.web.directives import Directives


def take_indexed_page(page: Document, url: str, status: int, directives: Directives) -> IndexedPage:
    """This uses the page up, so call it last. Raises `Excluded` for a soft 404."""
    declared, expires = page.language, directives.unavailable_after
    article = take_article(page)
    text = article.text[:INDEXED_LENGTH]
    if is_soft_404(page, text):
        raise Excluded(f"soft 404: it answers {status}, but says it was not found", status)
    return IndexedPage(
        title=article.title,
        text=text,
        published_at=article.published_at,
        modified_at=article.modified_at,
        url=url,
        final_url=page.url,
        status=status,
        language=language_of(text, declared),
        max_snippet=directives.max_snippet,
        unavailable_after=None if expires is None else iso(expires),
    )


def digest_of(page: IndexedPage) -> int:
    """Tells contents apart. It fits a 64-bit column, and is never 0."""
    content = f"{page.title[:300]}\n{page.text}".encode(errors="replace")
    return int.from_bytes(sha256(content).digest()[:7]) + 1
