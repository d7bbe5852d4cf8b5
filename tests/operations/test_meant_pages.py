import pytest

from kodybot.config import Config
from kodybot.operations.meant_pages import MeantPages
from kodybot.operations.notice_input import BadNotice, read_notice
from kodybot.storage.notices import Notice
from kodybot.storage.opening import open_state
from kodybot.web.urls import from_user
from tests.support.library import Library, indexed

STORED = "a.test/ a.test/x a.test/y a.test/Inc. a.test/Tram_(city) a.test/blog/ b.test/z".split()


@pytest.fixture(scope="module")
def meant(tmp_path_factory):
    config = Config.load({"KODYBOT_HOME": str(tmp_path_factory.mktemp("home"))})
    Library(config).put(*(indexed(name, "pears") for name in STORED))
    state = open_state(config)

    def meant(typed, message="", whole_site=False):
        """As an earlier release stored it, which took any text after a scheme."""
        said = dict(url=from_user(typed), message=message, name="", email="")
        notice = Notice(kind="removal", bot="codai", received_at=0, due_at=0, **said)
        return MeantPages(config, state, notice, whole_site)

    return meant


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        *(
            (f"a.test/x{end}", "x")
            for end in ("", ".", ",", ").", "”", ">", "!", "?", "\u200b", "/.")
        ),
        ("http://www.a.test/x/?utm_source=mail#top", "x"),
        ("a.test/Inc.", "Inc."),
        ("a.test/Tram_(city)).", "Tram_%28city%29"),
    ],
)
def test_the_sentence_around_an_address_is_no_part_of_it(meant, typed, page):
    found = meant(
        typed, "Remove it and/or hide it, i.e. a.test/x. Write to ana@b.test." * (page == "x")
    )
    assert (found.block.page, found.is_stored, [*found.doubts()]) == (f"a.test/{page}", True, [])


@pytest.mark.parametrize(
    ("typed", "message", "whole_site", "named"),
    [
        ("https://a.test/x https://a.test/y", "", False, "https://a.test/y"),
        ("https://a.test/x,https://b.test/z", "", True, "https://b.test/z"),
        ("https://a.test/x\nhttps://a.test/y", "", False, "https://a.test/y"),
        ("https://c.test/x and a.test/y", "", False, "https://a.test/y"),
        ("https://a.test/x?utm_source=a https://a.test/y", "", False, "https://a.test/y"),
        ("a.test/X", "", False, "https://a.test/x"),
        ("m.a.test/x", "", False, "https://a.test/x"),
        ("a.test/x?print=1", "", False, "https://a.test/x"),
        ("a.test/blog/*", "", False, "No stored page"),
        ("a.test/blog/...", "", False, "No stored page"),
        ("a.test", "", False, "--site"),
        ("a.test/x", "Și pagina (https://a.test/y).", False, "https://a.test/y"),
        ("a.test/x", "a.test/x,a.test/y", False, "https://a.test/y"),
        ("a.test/x", "Also /y, please", False, "https://a.test/y"),
        ("a.test/x", "[this](https://b.test/z) too", True, "https://b.test/z"),
    ],
)
def test_a_page_that_would_stay_is_named(meant, typed, message, whole_site, named):
    assert named in "\n".join(meant(typed, message, whole_site).doubts())


def test_a_whole_site_and_an_unknown_one_leave_no_doubt(meant):
    for typed in ("a.test", "https://a.test,", "a.test/nothing"):
        found = meant(typed, "Also a.test/y", whole_site=True)
        assert (found.block.site, found.is_stored, [*found.doubts()]) == ("a.test", True, [])
    unknown = meant("c.test/x.")
    assert (unknown.block.page, unknown.is_stored, [*unknown.doubts()]) == ("c.test/x", False, [])


@pytest.mark.parametrize("between", [" ", "\n", "\t", ", ", ",", ";", "\xa0", " și "])
def test_a_request_takes_one_address(between):
    with pytest.raises(BadNotice) as refused:
        read_notice({"kind": "removal", "url": f"https://a.test/x#a{between}https://a.test/y"}, 0)
    assert "one address" in refused.value.problems["url"]
