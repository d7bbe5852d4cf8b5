"""Whether an address can be a page, as far as its spelling tells."""

import re
from collections import Counter

from kodybot.web.private_paths import is_action
from kodybot.web.urls import path_of, site_of

NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|m?js|json|xml|rss|atom|txt|csv|ics|pdf"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|zip|gz|tgz|bz2|xz|7z|rar|tar|dmg|exe|msi|apk|iso"
    r"|mp[34]|m4[av]|wav|ogg|flac|webm|mov|avi|mkv|woff2?|ttf|otf|eot)$",
    re.IGNORECASE,
).search
_MOST_REPEATS = 3


def may_be_page(url: str, site: str) -> bool:
    if site_of(url) != site or NOT_A_PAGE(path := path_of(url)) or is_action(url):
        return False
    # A relative link on a page that answers at any depth makes /a/b/a/b/... without end.
    if path.count("/") > _MOST_REPEATS:
        return max(Counter(filter(None, path.split("/"))).values(), default=0) <= _MOST_REPEATS
    return True
