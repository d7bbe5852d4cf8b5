"""Scores our reading of robots.txt against a folder with google/robotstxt-spec-test's cases.

The folder holds cases.jsonl: one object a line, with robots_b64, url, agent, allowed and source.
"""

import argparse
import base64
import json
from pathlib import Path

from kodybot.web.robots import Rules
from kodybot.web.urls import normalise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    lines = (parser.parse_args().folder / "cases.jsonl").read_text().splitlines()
    right = 0
    for case in map(json.loads, lines):
        rules = Rules.parse(base64.b64decode(case["robots_b64"]), case["agent"])
        rule = rules.deciding_rule(normalise(case["url"], "http://example.com/"))
        if (not rule or rule.allows) == case["allowed"]:
            right += 1
        else:
            expected = "open" if case["allowed"] else "closed"
            print(f"differs: {case['source']}: expects {case['url']} {expected} ({rule})")
    print(f"{right} of {len(lines)}")


if __name__ == "__main__":
    main()
