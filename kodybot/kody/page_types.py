"""Judges from an address alone what a site's page is good for."""

import re
from urllib.parse import unquote

from kodybot.web.urls import path_of


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])")


def _segment(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"/(?:{pattern})(?:\.\w+)?(?:/|$)")


# The first that matches decides, so a blog post about prices is still a blog post.
_KINDS = (
    (
        "small print",
        _words(
            r"policies|\w*policy|privacy|\w*politik|persondata\w*|gdpr|cookies?|terms|\w*betingelser"
            r"|\w*vilk(?:å|aa?)r|\w*villkor|impressum|datenschutz|agb|sitemap"
        ),
    ),
    ("small print", _segment(r"tags?|author|forfatter|feed|search|s(?:ø|oe?)g|page/\d+")),
    ("article", _segment(r"blogg?s?|news|nyheder|nyheter|artikler|jobs?|karriere|presse?|20\d\d")),
    ("prices", _words(r"pris(?:er|liste)?|prices?|pricing|preise|tilbud|offers?|menu(?:kort)?")),
    (
        "offer",
        _words(
            r"products?|produkte?r?|varer?|services?|ydelser?|tj(?:ä|a|e)n(?:e)?ster|leistungen"
            r"|behandling(?:er)?|kurser|l(?:ø|oe?)sninger|book(?:ing)?|bestil"
        ),
    ),
    ("range", _words(r"collections?|(?:web)?shop|butik|kategori(?:er)?|category|sortiment")),
    ("about", _words(r"om|about|(?:ü|ue?)ber-uns|anmeldelser|reviews|referencer|cases")),
    ("contact", _words(r"kontakt|contact|faq")),
)
_WORTH = {
    "prices": 10, "offer": 9, "range": 7.5, "about": 7, "contact": 5, "other": 6, "article": 1,
    "small print": -50,
}  # fmt: skip
# Each further page of a kind is worth less, so a thousand products leave room for "about us".
_FADES = {"offer": 0.5, "other": 0.5, "article": 0.01, "small print": 0}


def kind_of(url: str) -> str:
    path = unquote(path_of(url)).lower()
    return next((kind for kind, pattern in _KINDS if pattern.search(path)), "other")


def worth(kind: str, already_read: int) -> float:
    """Of one more page of a kind, to someone who writes an advert."""
    return max(_WORTH[kind] - already_read * _FADES.get(kind, 2), min(_WORTH[kind], 2))
