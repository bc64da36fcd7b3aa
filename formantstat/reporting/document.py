"""Fill a Markdown template, and write it as self-contained HTML or as Quarto source with its figures."""

import base64
import re
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from matplotlib.figure import Figure

from formantstat.errors import OutputError
from formantstat.io.output import write_whole
from formantstat.reporting import markdown, wording
from formantstat.reporting.markdown import Markdown, escape

_DOTS_PER_INCH = 200
_TEXT_INCHES = 6.7
# Pandoc hands these to Typst as they stand, where they would become a dash, a list or a heading.
_TYPST_MARKUP = re.compile(r"(?<=\\-)(?=\\?-)|(?<=-)(?=\?)|(?<=\| )(?=(\\[-+]|\\=+|/|\d+\\\.) )")
_TYPST_NOTHING = "`#[];`{=typst}"


def write_document(
    template: str, path: str | Path, *, title: str, figures: Mapping[str, Figure], **context: Any
) -> Path:
    """The suffix of `path`, .html or .qmd, picks the form. All that the template prints is escaped."""
    path = Path(path)
    if path.suffix.lower() not in (".html", ".qmd"):
        raise OutputError(
            f"{path} does not name a kind of report. End it in .html, or in .qmd for Quarto source, "
            "which `quarto render` turns into PDF or Word."
        )
    form = _Quarto(path, figures) if path.suffix.lower() == ".qmd" else _Html(figures)
    body = _templates(html=False).get_template(template).render(figure=form.figure, **context)
    text = form.page(title, re.sub(r"\n{3,}", "\n\n", body).strip())
    with write_whole(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return path


class _Html:
    def __init__(self, figures: Mapping[str, Figure]) -> None:
        self._figures = figures

    def figure(self, name: str, caption: str) -> Markdown:
        return Markdown(f"![{escape(caption)}]({name})")

    def page(self, title: str, body: str) -> str:
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        tokens = parser.parse(body)
        self._embed_figures(tokens)
        _size_columns(tokens, body.split("\n"))
        content = Markup(parser.renderer.render(tokens, parser.options, {}))
        return _templates(html=True).get_template("page.html").render(title=title, content=content)

    def _embed_figures(self, tokens: list[Token]) -> None:
        shown = 0
        for position, token in enumerate(tokens):
            if token.children and (image := token.children[0]).type == "image":
                shown += 1
                figure = self._figures[str(image.attrs["src"])]
                caption = Markup.escape("".join(part.content for part in image.children or ()))
                tokens[position - 1].tag = tokens[position + 1].tag = "figure"
                image.type = "html_inline"
                image.content = (
                    f'<img alt="Figure {shown}" style="width: {_share_of_page(figure)}" '
                    f'src="data:image/png;base64,{base64.b64encode(_png(figure)).decode()}">'
                    f"<figcaption><b>Figure {shown}.</b> {caption}</figcaption>"
                )


def _size_columns(tokens: list[Token], lines: list[str]) -> None:
    """Share each table's width out by the dashes under its headings, as Quarto does."""
    shares: list[float] = []
    for token in tokens:
        if token.type == "table_open" and token.map:
            widths = [len(rule) for rule in re.findall("-+", lines[token.map[0] + 1])]
            shares = [width / sum(widths) for width in widths]
        elif token.type == "th_open":
            token.attrJoin("style", f"; width: {shares.pop(0):.0%}")


class _Quarto:
    def __init__(self, path: Path, figures: Mapping[str, Figure]) -> None:
        # Quarto deletes NAME_files after rendering, and Typst cannot follow every character of a name.
        self._folder = path.with_name(re.sub(r"[^\w-]", "_", path.stem) + "-figures")
        self._figures = figures

    def figure(self, name: str, caption: str) -> Markdown:
        figure = self._figures[name]
        with write_whole(self._folder / f"{name}.png") as draft:
            draft.write_bytes(_png(figure))
        attributes = f"#fig-{name} width={_share_of_page(figure)}"
        return Markdown(f"![{escape(caption)}]({self._folder.name}/{name}.png){{{attributes}}}")

    def page(self, title: str, body: str) -> str:
        content = Markdown(_TYPST_MARKUP.sub(_TYPST_NOTHING, body))
        return _templates(html=False).get_template("page.qmd").render(title=title, content=content)


@cache
def _templates(*, html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("formantstat.reporting"),
        autoescape=html,
        finalize=None if html else escape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(table=markdown.table, facts=markdown.facts, paragraphs=markdown.paragraphs)
    environment.filters.update(
        number="{:,}".format, percent=wording.percent, ratio=wording.ratio, in_a_line=wording.in_a_line
    )
    return environment


def _share_of_page(figure: Figure) -> str:
    return f"{min(1, figure.get_figwidth() / _TEXT_INCHES):.0%}"


def _png(figure: Figure) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=_DOTS_PER_INCH, pil_kwargs={"compress_level": 3})
    return image.getvalue()
