import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.networks import Reach, reach
from kodybot.web.urls import BadAddress, from_user, normalise, redact, resolve, site_of


@pytest.mark.parametrize(
    ("typed", "url", "site"),
    [
        ("Shop.DK", "https://shop.dk/", "shop.dk"),
        ("www.shop.co.uk:8443/a b", "https://www.shop.co.uk:8443/a%20b", "shop.co.uk"),
        ("blåbær.dk", "https://xn--blbr-roah.dk/", "xn--blbr-roah.dk"),
        ("HTTP://u:p@a.myshopify.com.:80/x/../y#z", "http://a.myshopify.com/y", "a.myshopify.com"),
        ("http://shop.dk.:81", "http://shop.dk:81/", "shop.dk"),
        ("localhost:8000", "https://localhost:8000/", "localhost"),
        ("http://[::1]:81/", "http://[::1]:81/", "::1"),
        ("http://0x7f.1/", "http://127.0.0.1/", "127.0.0.1"),
    ],
)
def test_an_address_has_one_spelling_and_one_site(typed, url, site):
    assert (from_user(typed), site_of(url)) == (url, site)


@pytest.mark.parametrize(
    "typed",
    ["", "shop", "a@b.dk", "http://", "http://./", "data:,x", "ftp://a.dk", "a.dk/" + "x" * 2048],
)
def test_bad_addresses(typed):
    with pytest.raises(BadAddress):
        from_user(typed)


@given(st.text("ab./:@#?%2e[]\\ \tå", max_size=14))
def test_normalising_twice_changes_nothing(reference):
    if url := resolve(reference, "https://a.test/b/c"):
        assert normalise(url) == url and url.isascii() and "#" not in url
        assert site_of(url)


def test_tokens_are_redacted_and_ordinary_parameters_are_not():
    url = (
        "https://a.test/checkouts/cn/T0K3N/sv?consumer_key=1&X-Amz-Signature=2&keyword=mug&author=a"
    )
    assert redact(url) == (
        "https://a.test/checkouts/cn/REDACTED/sv"
        "?consumer_key=REDACTED&X-Amz-Signature=REDACTED&keyword=mug&author=a"
    )


@pytest.mark.parametrize(
    "ip",
    "0.0.0.0 10.0.0.1 100.64.0.1 169.254.0.9 192.0.0.8 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1"
    " ff0e::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1".split(),
)
def test_what_is_not_public(ip):
    assert reach(ip, []) is Reach.PRIVATE


def test_what_is_public():
    assert {reach(ip, []) for ip in ("93.184.216.34", "2a00:1450::1")} == {Reach.PUBLIC}
