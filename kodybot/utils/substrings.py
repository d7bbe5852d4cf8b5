"""Looks for many fixed strings in one pass over a text."""

from collections.abc import Callable, Iterable

from ahocorasick_rs import AhoCorasick, MatchKind


def finder(strings: Iterable[str]) -> Callable[[str], list[str]]:
    """Gives those that a text holds, in its order. Of two that overlap, it gives the first.

    It is quickest with up to 64 strings. If they begin with three letters or fewer, use `in`.
    """
    return AhoCorasick(strings, matchkind=MatchKind.LeftmostLongest).find_matches_as_strings
