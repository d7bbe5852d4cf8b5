"""Tells the robots.txt patterns that cover content from those that every platform ships with."""

import re
from urllib.parse import unquote

from kodybot.web.private_paths import is_login, is_private

_MACHINERY = (
    r"search\w*|s[øö]g?k?|suche|catalogsearch|compare|wishlist|sendfriend|track\w*|feeds?|rss"
    r"|trackback|comments?|log-?out|register|password[\w-]*|user|customer|order[\w-]*|identity"
    r"|address(?:es)?|guest-tracking|cgi-bin|cdn(?:-cgi)?|wp-[\w-]+|xmlrpc|admin\w*|api|ajax|graphql"
    r"|static|assets|css|js|scripts?|fonts?|cache|tmp|temp|logs?|var|vendor|lib(?:raries)?|bin|cli"
    r"|includes?|install\w*|config|classes|controllers|pkginfo|phpserver|preview\w*|sf_\w*"
    r"|recommendations|apple-app-site-association|sitemap[\w-]*|[._].*"
)
# Content on one site, and machinery in a platform's long list.
_EITHER = (
    r"a|apps?|services|policies|core|profiles|modules|plugins|themes?|templates|components|layouts"
    r"|language|localization|translations|media|images?|img|files|downloads?|uploads?|misc|tools|src"
    r"|mails|override|webservice|node|filter|tags?|review|report|catalog|discount|commerce|pro-gallery.*"
)
_IS_MACHINERY = re.compile(rf"(?:{_MACHINERY})(?:/.*)?").fullmatch
_MAY_BE_MACHINERY = re.compile(rf"(?:{_EITHER})(?:/.*)?").fullmatch
_IS_FILE = re.compile(r".*\.(?!pdf$|html?$)[a-z0-9]{2,11}(?:/.*)?").fullmatch
_SAYS_CONTENT = re.compile(r"produ[ck]t|collection|[ck]ategor|blog|arti[ck]|news|shop|\.pdf").search
_PREFIX = re.compile(r"^(?:\*?/(?:\*|\d+|[a-z]{2}(?:-[a-z]{2})?)(?=/.))*\*?/?")
_LONG_LIST = 6


def covering_content(patterns: list[str]) -> list[str]:
    paths = {each: _PREFIX.sub("", unquote(each).lower()).rstrip("*$") for each in patterns}
    rest = [pattern for pattern, path in paths.items() if not _is_machinery(path)]
    if len(paths) - len(rest) < _LONG_LIST:
        return rest
    return [pattern for pattern in rest if not _MAY_BE_MACHINERY(paths[pattern])]


def _is_machinery(path: str) -> bool:
    """A query or a wildcard inside a path picks out sorted and filtered copies of pages."""
    if re.search(r"[?=&]", path):
        return True
    if "*" in path:
        is_whole_section = re.fullmatch(r"[\w/-]*/\*/?(?:\.html?|products?/?)?", path)
        return not (is_whole_section or (path[0] == "*" and _SAYS_CONTENT(path)))
    url = f"https://site.invalid/{path}"
    return bool(_IS_MACHINERY(path) or _IS_FILE(path) or is_private(url) or is_login(url))
