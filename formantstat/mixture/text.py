"""Summaries as text, laid out like R's so that the two can be read side by side."""

from html import escape

import pandas as pd


class Summary(str):
    """Text that shows as itself at a prompt and in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self)}</pre>"


class Summarised:
    """A result that displays as its summary."""

    def summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def summarise(title: str, *paragraphs: str) -> Summary:
    rule = "-" * len(title)
    return Summary("\n\n".join([f"{rule}\n{title}\n{rule}", *filter(None, paragraphs)]))


def table(frame: pd.DataFrame, title: str = "", *, index: bool = True) -> str:
    """A table with R's seven significant digits."""
    body = frame.to_string(index=index, float_format="{:.7g}".format, na_rep="NA")
    return f"{title}:\n{body}" if title else body


def row(values: dict, title: str = "") -> str:
    return table(pd.DataFrame([values]), title, index=False)
