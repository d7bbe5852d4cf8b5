import pytest

from kodybot.parsing.document import Document
from kodybot.todas.tags import lost, tags_in

GTAG = "https://www.googletagmanager.com/gtag/js?id=G-AB12CD34EF"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f'<script async src="{GTAG}"></script>', {"Google Analytics"}),
        (f'<script type="text/plain" data-src="{GTAG}"></script>', {"Google Analytics"}),
        (f'<template><script src="{GTAG}"></script></template>', {"Google Analytics"}),
        ("<script>gtag('config', 'AW-123456789')</script>", {"Google Ads"}),
        ("<script>if (consent) fbq('init', '1')</script>", {"Meta Pixel"}),
        (r'<script>load("https:\/\/s.pinimg.com\/ct\/core.js")</script>', {"Pinterest Tag"}),
        (f'<!-- <script src="{GTAG}"></script> --><link rel="preload" href="{GTAG}">', set()),
        ('<script>var product = {"sku": "G-AB12CD34EF"}</script><p>fbq("init")</p>', set()),
    ],
)
def test_a_tag_counts_in_a_script_whether_or_not_it_waits_for_consent(html, expected):
    assert tags_in(Document(html, "https://shop.example/")) == expected


def test_a_tag_that_goes_as_a_banner_comes_is_not_lost_and_a_banner_is_no_tag():
    tag, banner = f'<script src="{GTAG}"></script>', '<script src="/cookie-choice.js"></script>'
    plain, gated, both = (tags_in(Document(html, "")) for html in (tag, banner, tag + banner))
    assert lost(set(plain), gated) == lost(set(both), plain) == set()
    assert lost(set(both), gated) == {"Google Analytics"}
