import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.canonical import page_key, same_address
from kodybot.web.urls import from_user


def key(typed):
    return page_key(from_user(typed))


@pytest.mark.parametrize(
    "typed",
    [
        "http://blåbær.test/ştiri/a b?p=1&q=å",
        "HTTPS://WWW.BLÅBÆR.TEST.:443/ştiri/a%20b/?p=1&q=å#top",
        "http://user:word@xn--blbr-roah.test:80/%c5%9ftiri/%61%20b?q=%C3%A5&p=1",
        "blåbær.test/x/../s\u0327tiri/a%20b?utm_source=x&p=1&fbclid=y&q=å&GCLID=z&",
    ],
)
def test_every_spelling_has_one_key(typed):
    assert key(typed) == key("https://blåbær.test/ştiri/a%20b?p=1&q=å")


def test_other_pages_have_other_keys():
    ends = ["", "/a", "/A", "/a/b", "/a?p=1", "/a?p=2", "/a%3Fp=1", "/a?p=1%26q", "/a?p=1&q"]
    ends += [":8080/a", "/%E5", "/%E6"]
    addresses = [f"site.test{end}" for end in ends] + ["blog.site.test/a", "wwwsite.test/a"]
    assert len(set(map(key, addresses))) == len(addresses)


@given(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=30), st.randoms())
def test_escaping_any_letters_changes_nothing(word, random):
    escaped = "".join(random.choice((c, "%" + c.encode().hex("%"))) for c in word)
    assert key(f"site.test/{escaped}?q={escaped}") == key(f"site.test/{word}?q={word}")


def test_escapes_are_spelling_unless_they_change_the_meaning():
    assert same_address("https://a.se/m%c3%b6ssa/%7e%41?q=%2f", "https://a.se/m%C3%B6ssa/~A?q=%2F")
    for one, other in (("a%2Fb", "a/b"), ("a", "A"), ("a", "a/"), ("%2541", "%41")):
        assert not same_address(f"https://a.se/{one}", f"https://a.se/{other}")
