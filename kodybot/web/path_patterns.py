"""Patterns as in robots.txt. The one module that uses protego's private names.

Its public interface says whether a path is open but not which line decided, and it lets
`Allow: /index.html` open `/`, which RFC 9309 does not.
"""

from protego._urlpattern import _URLPattern
from protego._utils import _quote_path, _quote_pattern

PathPattern = _URLPattern
path_to_match = _quote_path


def compile_pattern(written: str) -> _URLPattern:
    return _URLPattern(_quote_pattern(written))


def longest_part(pattern: _URLPattern) -> str:
    """What every path that it matches holds. Looking for that is far quicker than matching."""
    return max(pattern._pattern.removesuffix("$").split("*"), key=len)
