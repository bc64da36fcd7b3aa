"""Pieces of Markdown that Quarto and CommonMark read alike, and in which any text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# Signs with a meaning anywhere in a line; dashes and dots that would be joined; and the start of a list.
_MEANINGFUL = re.compile(
    r"""[\\`*{}\[\]<>#|$@~^&"']|(?<![^\W_])_|_(?![^\W_])|-(?=-)|\.(?=\.)|:(?=:)|^[-+:=(%](?![\d.]+$)"""
)
_LIST_NUMBER = re.compile(r"^(\w+)([.)])(?= |$)")
# Control characters, halves of undecodable file names, and marks that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_NUMBER = re.compile(r"[-+−]?[\d,.]+(e[-+]\d+)?( ?%| s| Hz| dB)?|\\-|")


class Markdown(str):
    """Text that is already Markdown, and is not escaped again."""


def escape(value: Any) -> Markdown:
    """Any value as one line of literal text."""
    if isinstance(value, Markdown):
        return value
    line = _UNPRINTABLE.sub("\ufffd", " ".join(str(value).split()))
    return Markdown(_LIST_NUMBER.sub(r"\1\\\2", _MEANINGFUL.sub(r"\\\g<0>", line)))


def paragraphs(text: str) -> Markdown:
    """Literal text that keeps its blank lines."""
    return Markdown("\n\n".join(map(escape, re.split(r"\n\s*\n", text))))


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]], widths: Sequence[int] = ()) -> Markdown:
    """A pipe table, with columns of numbers set right. Quarto shares the page's width out by `widths`."""
    lines: list[list[str]] = [[escape(cell) for cell in row] for row in (header, *rows)]
    rules = []
    for position, (heading, *cells) in enumerate(zip(*lines, strict=True)):
        longest = max([min(len(heading), 14), *map(len, [*heading.split(), *cells])])
        dashes = "-" * (widths[position] if widths else min(longest, 40) + 3)
        rules.append(f"{dashes}:" if heading and all(map(_NUMBER.fullmatch, cells)) else f":{dashes}")
    return Markdown("\n".join(f"| {' | '.join(row)} |" for row in (lines[0], rules, *lines[1:])))


def facts(pairs: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> Markdown:
    """A table of names and values, without the names whose value is None."""
    items = pairs.items() if isinstance(pairs, Mapping) else pairs
    rows = [(name, value) for name, value in items if value is not None]
    return table(("", ""), rows, widths=(22, 58)) if rows else Markdown()
