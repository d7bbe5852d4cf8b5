"""Finds the texts that a finding or a visit can store, for the `findings` catalogue.

An f-string becomes a template, whose placeholders are named after what is put in them.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kodybot import errors
from kodybot.web.responses import describe

ROOT = Path(__file__).parents[1]
_SOURCES = (
    *("middlewares/*.py", "kodybot/parsing/*.py", "kodybot/web/*.py", "kodybot/storage/*.py"),
    *("kodybot/downloader/*.py", "kodybot/browser/*.py", "kodybot/tasks/*.py", "kodybot/kody/*.py"),
    *("kodybot/todas/**/*.py", "spiders/kody/**/*.py", "spiders/todas/**/*.py"),
    "kodybot/reports/results.py",
)
_FOR_NO_CLIENT = re.compile(
    r"spiders/kody/(?:news|page_check|source_check)/"
    r"|spiders/todas/(?:data_study|fact_check|migration|offpage|platform_watch)/"
).match
_UNREAD = (
    name
    for name, kind in vars(errors).items()
    if isinstance(kind, type) and issubclass(kind, errors.Unread)
)
_TAKE_TEXT = {
    *(*_UNREAD, "Locked", "VendorFailed", "BadAddress", "BadFeed", "BadEncoding", "TooLarge"),
    *("check", "Problem", "problem", "problems", "note", "skip", "doubt", "leave_pending"),
}
_HOLD_TEXT = {"message", "evidence", "reason", "failure"}
_PLACEHOLDER = re.compile(r"%\(\w+\)s")
_USUAL_STATUSES = (200, 400, 401, 402, 403, 404, 405, 410, 422, 423, 429, 500, 502, 503, 504)
# From an earlier release, `count`, OpenSSL and Pydantic.
_FROM_ELSEWHERE = (
    "None of the %(products)s products in /products.json is available.",
    *(f"%(count)s {noun}{end}" for noun in ("file", "ranking page") for end in ("", "s")),
    *("certificate has expired", "certificate is not yet valid", "self-signed certificate"),
    *("self-signed certificate in certificate chain", "unable to get local issuer certificate"),
    "Hostname mismatch, certificate is not valid for '%(name)s'",
    "IP address mismatch, certificate is not valid for '%(name)s'",
    *("Field required", "Input should be %(name)s"),
)


@cache
def templates() -> list[str]:
    """Of those that differ only in their placeholders' names, the first."""
    found: list[str] = []
    for path in sorted(path for pattern in _SOURCES for path in ROOT.glob(pattern)):
        if not _FOR_NO_CLIENT(path.relative_to(ROOT).as_posix()):
            nodes = ast.walk(ast.parse(path.read_bytes()))
            found += (template for _, template in sorted(x for node in nodes for x in _at(node)))
    shapes: dict[str, str] = {}
    for template in (*found, *map(describe, _USUAL_STATUSES), *_FROM_ELSEWHERE):
        shapes.setdefault(_PLACEHOLDER.sub("{}", template), template)
    return list(shapes.values())


def _at(node: ast.AST) -> Iterator[tuple[int, str]]:
    given: list[ast.expr] = []
    is_marked = isinstance(node, ast.Call) and _name(node.func) == "phrase"
    if isinstance(node, ast.Call) and (is_marked or _name(node.func) in _TAKE_TEXT):
        given = node.args[:2]
    elif (isinstance(node, ast.keyword) and node.arg in _HOLD_TEXT) or (
        isinstance(node, ast.Assign) and _name(node.targets[0]) in _HOLD_TEXT
    ):
        given = [node.value]
    for literal in (each for value in given for each in _literals(value)):
        words = _PLACEHOLDER.sub("", template := _template(literal))
        if is_marked or (" " in words and re.search("[A-Za-z]{2}", words)):
            yield literal.lineno, template


def _literals(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            yield node
        case ast.IfExp(body=body, orelse=other):
            yield from (*_literals(body), *_literals(other))
        case ast.BoolOp(values=values):
            yield from (each for value in values for each in _literals(value))


def _template(node: ast.expr) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    assert isinstance(node, ast.JoinedStr)
    parts: list[str] = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            name = _name(part.value).strip("_").lower() or "value"
            names = (f"%({name}{number})s" for number in ("", *range(2, 9)))
            parts.append(next(each for each in names if each not in parts))
        elif isinstance(part, ast.Constant):
            parts.append(str(part.value).replace("%", "%%"))
    return "".join(parts)


def _name(node: ast.AST) -> str:
    """Of `describe(page.status)`, it is `status`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(args=[inner, *_]) | ast.Subscript(value=inner) | ast.BinOp(left=inner):
            return _name(inner)
        case ast.BoolOp(values=[inner, *_]) | ast.Call(func=inner):
            return _name(inner)
    return ""
