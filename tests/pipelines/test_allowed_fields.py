from dataclasses import dataclass
from unittest.mock import ANY

import pytest

from kodybot.items.limits import cutter

DEBUG = ["-L", "DEBUG"]


def test_only_declared_fields_are_kept_and_within_their_length(cli, serve):
    site = serve({"/extra": "12345 MARKER"})
    done = cli.crawl("trial_rogue", f"{site.url}/extra", options=DEBUG)
    assert done.item == {
        "kind": "answered",
        "url": f"{site.url}/extra",
        "status": 200,
        "note": "12345",
        "run": ANY,
    }
    assert cli.files_holding("MARKER") == [] and "MARKER" not in done.err


@pytest.mark.parametrize("path", ["/undeclared", "/crash"])
def test_a_faulty_visit_fails_the_run_leaks_nothing_and_stops_no_other(cli, serve, path):
    site = serve({path: "MARKER", "/extra": "fine"})
    done = cli.crawl("trial_rogue", site.url + path, f"{site.url}/extra", options=DEBUG, code=1)
    assert done.by_path["/extra"]["note"] == "fine"
    assert cli.files_holding("MARKER") == [] and "MARKER" not in done.err


@pytest.mark.parametrize("hint", [str, list[int], dict[str, int], str | None, bytes])
def test_a_field_without_a_limit_is_refused(hint):
    @dataclass
    class Loose:
        field: hint

    with pytest.raises(TypeError, match="no limit"):
        cutter(Loose)
