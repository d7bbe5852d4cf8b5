"""Mends the HTML that only worked in WordPress, and says what it could not mend."""

import re
from html import escape, unescape

from kodybot.web.urls import resolve
from spiders.todas.migration.addresses import Addresses
from spiders.todas.migration.losses import Loss

_PIECE = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))|<(?P<code>script|style)\b.*?(?:</(?P=code)\s*>|\Z)"
    r"|(?P<tag><[a-z][^<>]*>)|\[(?P<end>/?)(?P<name>[a-z][\w-]*+)(?P<rest>[\s/][^\[\]]*+)?\]",
    re.DOTALL | re.IGNORECASE | re.ASCII,
)
# WordPress's typography may have curled the quotes.
_SETTING = re.compile(
    r"""(?<![^\s])([\w-]++)\s*+=\s*+(?:["“”„″«»]([^"“”„″«»]*+).|['‘’′]([^'‘’′]*+).|(\S++))""",
    re.ASCII,
)
_BARE_SHORTCODES = frozenset(
    "gallery playlist products divider separator spacer gap clear hr br line share toc".split()
)
_WORDS = ("title", "heading", "h2", "h4", "subtitle", "subhead", "text", "label", "button_text")
_NOT_FOR_VISITORS = re.compile(
    r"(?<!team_)member|restrict|private|protected|logged.?in|_role|^hid(?:e|den)|_raw_|_code$", re.I
).search
_SWITCHED_OFF = {("disable_element", "yes"), ("disabled", "on"), ("visibility", "hidden")}

_REFERENCE = re.compile(
    r"""(?<=\s)(href|src|poster|action|data-src)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"""https?://[^\s"'<>()\[\]]+""")
_IS_FILE = re.compile(r"/wp-(?:content|includes)/").search
_EMBEDDED = re.compile(r"<p>\s*+(https?://[^\s<\"]++)\s*+</p>")
_GAP = "\0"


class Mender:
    def __init__(self, addresses: Addresses, url: str) -> None:
        self._addresses, self._url = addresses, url
        self._found: dict[str, dict[str, None]] = {}

    @property
    def losses(self) -> list[Loss]:
        return [(check, " ".join(found)) for check, found in self._found.items()]

    def mend(self, html: str) -> str:
        """Text that needs nothing stays exactly as it is."""
        html = _EMBEDDED.sub(self._embedded, html)
        pieces = list(_PIECE.finditer(html))

        last_end = {piece["name"]: piece.start() for piece in pieces if piece["end"]}
        out, position, hiding, depth = [], 0, "", 0
        for piece in pieces:
            if not depth:
                out.append(html[position : piece.start()])
            position = piece.end()
            if depth:
                if piece["name"] == hiding:
                    depth += -1 if piece["end"] else 1
                    depth *= piece.start() < last_end[hiding]
            elif not piece["name"]:
                out.append(self._markup(piece))
            elif piece["name"] not in last_end and not _is_shortcode(piece):
                out.append(piece[0])
            elif _hides(piece) and piece.start() < last_end.get(piece["name"], 0):
                hiding, depth = piece["name"], 1
                self._note("hidden-text-left-out", f"[{hiding}]")
                out.append(_GAP)
            else:
                out.append(self._shortcode(piece))
        html = _close_gaps("".join(out) + html[position:])
        for address in _ADDRESS.findall(html):
            self._note_if_old(resolve(unescape(address).rstrip(".,"), self._url))
        return html

    def _markup(self, piece: re.Match[str]) -> str:
        if piece["comment"]:
            # A block without content is drawn by WordPress each time.
            if piece[0].startswith("<!-- wp:") and piece[0].endswith("/-->"):
                self._note("shortcodes-removed", piece[0])
            return _GAP
        if name := re.match(r"<(script|form)\b", piece[0], re.IGNORECASE):
            self._note("code-in-description", f"<{name[1].lower()}>")
        return _REFERENCE.sub(self._reference, piece[0]) if piece["tag"] else piece[0]

    def _shortcode(self, piece: re.Match[str]) -> str:
        if piece["end"]:
            return _GAP
        self._note("shortcodes-removed", unescape(piece[0]))
        settings = {} if "form" in piece["name"] else _settings(piece)
        words = [escape(settings[name], quote=False) for name in _WORDS if settings.get(name)]
        return _GAP + "".join(f"<strong>{each}</strong><br>" for each in words)

    def _reference(self, found: re.Match[str]) -> str:
        typed = unescape(found[2] or found[3] or found[4] or "").strip()
        url = resolve(typed, self._url) if typed[:1] not in ("", "#") else None
        is_link = found[1].lower() == "href"
        if url and is_link and (path := self._addresses.new_path(url)):
            return f'{found[1]}="{escape(path + "".join(typed.partition("#")[1:]))}"'
        self._note_if_old(url)
        return found[0]

    def _embedded(self, found: re.Match[str]) -> str:
        self._note("embed-left-out", unescape(found[1]))
        return f'<p><a href="{found[1]}">{found[1]}</a></p>'

    def _note_if_old(self, url: str | None) -> None:
        # A file may also come through a CDN, which fetches it from the old host.
        if url and _IS_FILE(url):
            self._note("file-on-old-host", url)
        elif url and self._addresses.is_old(url):
            self._note("link-to-old-store", url)

    def _note(self, check: str, evidence: str) -> None:
        self._found.setdefault(check, {})[evidence] = None


def _settings(piece: re.Match[str]) -> dict[str, str]:
    found = _SETTING.findall(unescape(piece["rest"] or ""))
    return {name: "".join(value) for name, *value in found}


def _is_shortcode(piece: re.Match[str]) -> bool:
    """One that has no end tag, as against ordinary text in brackets."""
    name, rest = piece["name"], unescape(piece["rest"] or "").strip()
    if name.islower() and ("_" in name or (not rest and name in _BARE_SHORTCODES)):
        return True
    if not rest or _SETTING.sub("", rest).strip(" /"):
        return False
    # Without quotes, [size S=36 M=38] must not pass for [table id=3].
    settings = _SETTING.findall(rest)
    is_quoted = any(not bare for *_, bare in settings)
    return is_quoted or all(key.islower() and len(key) > 1 for key, *_ in [(name,), *settings])


def _hides(piece: re.Match[str]) -> bool:
    settings = _settings(piece)
    is_off = "password" in settings or not _SWITCHED_OFF.isdisjoint(settings.items())
    return not piece["end"] and (is_off or bool(_NOT_FOR_VISITORS(piece["name"])))


def _close_gaps(html: str) -> str:
    html = re.sub(r"<p>\s*+\0(?:[\s\0]|<br ?/?>)*+</p>\n?", "", html)
    return re.sub(r"(?<=[^\s>\0])\0++(?=\w)", " ", html).replace(_GAP, "").strip()
