"""The text in a PDF. A small file can keep a parser busy for ever, so another process reads it."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE

from kodybot.errors import Unread

SECONDS = 20

# Not a module of ours, which the other process could not import from an egg.
_READER = """
import contextlib, io, json, resource, sys
import pypdf

with contextlib.suppress(ValueError, OSError):
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
reader, room, pages = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read())), int(sys.argv[1]), []
for page in reader.pages:
    pages.append(page.extract_text().strip()[:room + 1])
    if (room := room - len(pages[-1])) < 0:
        break
title = reader.metadata and reader.metadata.title
found = title if isinstance(title, str) else "", pages
sys.stdout.buffer.write(json.dumps(found, ensure_ascii=False).encode(errors="replace"))
"""


async def read_pdf(data: bytes, length: int) -> tuple[str, list[str]]:
    """Its title and each page's text. They are longer than `length` only if there is more."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _READER, str(length), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        async with asyncio.timeout(SECONDS):
            output, _ = await process.communicate(data)
    except TimeoutError:
        raise Unread(f"the PDF could not be read within {SECONDS} s") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise Unread("the PDF is damaged or needs a password")
    title, pages = json.loads(output)
    if not any(pages):
        raise Unread("the PDF holds no text; it may be a scan")
    return title, pages


def with_page_numbers(pages: list[str]) -> str:
    """One text in which each page can be cited, by the number that a viewer gives it."""
    if len(pages) == 1:
        return pages[0]
    return "\n\n".join(
        f"[Page {number}]\n\n{text or '[No text on this page]'}"
        for number, text in enumerate(pages, 1)
    )
