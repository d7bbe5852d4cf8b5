import pytest

from kodybot.kody.advert import read_advert
from kodybot.parsing.document import Document

LAZY = "src lazy actualsrc lazy-src original lazyload echo flickity-lazyload url".split()


@pytest.mark.parametrize(
    "html",
    [
        *(f'<img src="/ph.gif" data-{name}="/1.jpg">' for name in LAZY),
        '<img src="/small.jpg" data-srcset="/0.jpg 300w,/1.jpg 900w">',
        '<img src="/blank.png" srcset="/1.jpg 1x">',
        '<img src="data:image/gif;base64,R0" data-lazy-srcset="/1.jpg">',
        '<picture><source srcset="/1.jpg"><img src="/ph.gif"></picture>',
        '<picture><source data-srcset="/1.jpg 2x"><img src="/ph.png"></picture>',
        '<picture><source srcset="/1.jpg"><img></picture>',
        '<picture><source srcset="/1.webp"><img src="/1.jpg"></picture>',
        '<img src="data:,"><noscript><img src="/1.jpg" alt="Lampe"><img src="/track"></noscript>',
        '<img src="/1.jpg" data-lazy="true" data-fallback-src="/x.jpg" data-url="/product">',
    ],
)
def test_a_lazy_image_gives_its_real_address(html):
    page = Document(f"<p>Lampe</p>{html}", "https://shop.example/")
    assert [image.url for image in read_advert(page, "", 200).images] == [f"{page.url}1.jpg"]
