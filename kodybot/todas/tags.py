"""The analytics and advertising tags in a page's HTML, whether or not they wait for consent."""

import re

from kodybot.parsing.document import Document
from kodybot.utils.substrings import finder

TAGGED = ("home", "product", "collection")
TAG_MANAGER = "Google Tag Manager"

# A tag is known by its script's address, by its own call, or by its settings as a Shopify pixel.
_TAGS = {
    "Meta Pixel": ("fbevents.js", "fbq(", "facebook_pixel", '"Facebook Pixel"'),
    "TikTok Pixel": ("analytics.tiktok.com", "ttq.load", "pixelCode"),
    "Pinterest Tag": ("pinimg.com/ct", "pintrk(", 'tagID\\"'),
    "Snap Pixel": ("scevent.min.js", "snaptr(", 'apiClientId":2556259'),
    "Microsoft UET": ("bat.bing.com",),
    "Microsoft Clarity": ("clarity.ms",),
    "LinkedIn Insight Tag": ("snap.licdn.com", "_linkedin_partner_id"),
    "Reddit Pixel": ("redditstatic.com/ads",),
    "X Pixel": ("ads-twitter.com",),
    "OpenAI Pixel": ("oaiq.min.js", "oaiq("),
    "Criteo": ("static.criteo.net", "dynamic.criteo.com"),
    "Adtraction": ("adtraction.com", "adt313.net"),
    "Klaviyo": ("static.klaviyo.com", "/klaviyo.js", 'apiClientId":123074'),
    "Hotjar": ("static.hotjar.com",),
    "Matomo": ("matomo.js", "piwik.js"),
    "Plausible": ("plausible.io/js",),
}
# Google's share their scripts, and differ by the start of their ids.
_GOOGLES = {
    "Google Analytics": re.compile(r"G-(?<![\w-]G-)[A-Z0-9]{4,14}(?![\w-])"),
    "Google Ads": re.compile(r"AW-(?<![\w-]AW-)\d{3,12}\b"),
    "Google tag": re.compile(r"GT-(?<![\w-]GT-)[A-Z0-9]{6,12}(?![\w-])"),
    TAG_MANAGER: re.compile(r"GTM-[A-Z0-9]{4,10}\b"),
}
_OF_GOOGLE = ("gtag", "gtm.", "google_tag_ids", "googletagmanager", "dataLayer")
# These load tags that the HTML does not show.
_OTHER_LOADERS = {
    "a consent tool": (
        *("cookiebot", "Cookiebot", "cookieinformation", "cookielaw.org", "onetrust", "cookieyes"),
        *("usercentrics", "pandectes", "consentmo", "iubenda", "cookiefirst", "cookie-script"),
        *("termly.io", "osano.com", "didomi", "cookietractor", "klaro", "storefront-banner.js"),
    ),
    "a custom pixel": ('"type":"CUSTOM"',),
    "a tracking app": ("getelevar", "littledata", "analyzify", "stape.io", "cdn.segment.com"),
}
_BANNER = "a cookie banner"
_ASKS_CONSENT = ", ".join(
    f'{tag}[{attribute}*="{word}" i]'
    for tag, attribute in (("script", "src"), ("", "id"))
    for word in ("consent", "cookie", "gdpr")
)
_LOADERS = frozenset((TAG_MANAGER, "Google tag", _BANNER, *_OTHER_LOADERS))
_SCRIPTS = 'script:not([type="application/ld+json" i]), template'
# JSON escapes the slashes in an address.
_NAME_BY_MARK = {
    spelt: name
    for name, marks in (_TAGS | _OTHER_LOADERS).items()
    for mark in marks
    for spelt in (mark, mark.replace("/", "\\/"))
}
_marks_in = finder(_NAME_BY_MARK)


def tags_in(document: Document) -> frozenset[str]:
    """With the loaders. What is left in a comment, a `noscript` or a `link` measures nothing."""
    scripts = [node.html or "" for node in document.tree.css(_SCRIPTS)]
    googles = "\n".join(each for each in scripts if any(map(each.__contains__, _OF_GOOGLE)))
    return frozenset(
        [_NAME_BY_MARK[mark] for script in scripts for mark in _marks_in(script)]
        + [name for name, its_id in _GOOGLES.items() if its_id.search(googles)]
        + [_BANNER] * bool(document.tree.css_first(_ASKS_CONSENT))
    )


def lost(before: set[str], now: frozenset[str]) -> set[str]:
    """Nothing is, if a new loader may have taken it over."""
    return set() if (now - before) & _LOADERS else before - now - {_BANNER, *_OTHER_LOADERS}
