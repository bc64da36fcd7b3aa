"""Rerun mclust's published results on both engines."""

import math
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pandas as pd

from formantstat.mixture.clustering import mclust_icl
from formantstat.mixture.diagnostics import NarrowComponentWarning
from formantstat.mixture.discriminant import DiscriminantFit
from formantstat.mixture.engines import resolve_engine
from formantstat.replication.experiment import Experiment, Picture, Section
from formantstat.replication.mclust_published import (
    FAITHFUL_BY_ICL,
    Fit,
    Published,
    measurements,
    published_results,
)

_ENGINES_AGREE_WITHIN = 1e-6
_TEXT = (
    "Each result is refitted from its data by mclust in R and by the native engine. A figure matches if it "
    "rounds to the one printed. The engines agree if they choose the same model and their figures are within "
    "one part in a million. Results with no source have no printed value, and compare the engines alone.\n\n"
    "The sources are mclust's vignettes, by version, and the online edition of the book by Scrucca, Fraley, "
    "Murphy and Raftery (2023), Model-Based Clustering, Classification, and Density Estimation Using mclust "
    "in R.\n\n"
    "Before version 5.4 mclust started from the raw variables (VARS). The vignette of 6.1.3 corrects one "
    "insulin value in diabetes to 455. Before 6.1.1 discriminant analysis counted fewer parameters, so older "
    "vignettes print other BICs for it. Of wdbc, three columns are used: mean texture, extreme area and "
    "extreme smoothness."
)


def replicate_mclust(*, engine: str = "auto") -> Experiment:
    """A row for each published figure. The native engine always runs; mclust does if `engine` chooses it."""
    chosen = resolve_engine(engine)
    engines = list(dict.fromkeys([chosen, "native"]))
    rows: list[dict[str, Any]] = []
    native = {}
    for result in published_results():
        with warnings.catch_warnings(action="ignore", category=NarrowComponentWarning):
            fits = {name: result.fit(engine=name) for name in engines}
        native[result.name] = fits["native"]
        rows += _figure_rows(result, fits)
    rows += _ranking_rows(engines)
    results = pd.DataFrame(rows).astype({"matches": "boolean", "engines_agree": "boolean"})
    note = "" if chosen == "mclust" else "\n\nmclust was not run here, so its column is empty."
    return Experiment(
        "mclust's published results",
        f"{verdict(results)}{note}\n\n{_TEXT}",
        results,
        [Section("Some of the native fits", _pictures(native))],
        settings={"Engine": chosen},
        labels={name: name.replace("_", " ").capitalize() for name in results if name != "mclust"},
        formats=dict.fromkeys(("published", "mclust", "native"), ".8g"),
    )


def verdict(results: pd.DataFrame) -> str:
    """How many figures match, and how many the engines agree on."""
    matches, agree = results["matches"].dropna(), results["engines_agree"].dropna()
    engines = f" The engines agree on {agree.sum()} of {len(agree)}." if len(agree) else ""
    return f"{matches.sum()} of {len(matches)} published figures match.{engines}"


def _figure_rows(result: Published, fits: dict[str, Fit]) -> Iterator[dict[str, Any]]:
    same_model = len(set(map(_model, fits.values()))) == 1
    for field, quantity in (("loglik", "log-likelihood"), ("bic", "BIC")):
        names = result.name, result.source, _model(fits["native"]), quantity
        values = {engine: getattr(fit, field) for engine, fit in fits.items()}
        yield _row(names, getattr(result, field), values, same_model)


def _ranking_rows(engines: list[str]) -> Iterator[dict[str, Any]]:
    rankings = {}
    for engine in engines:
        table = mclust_icl(measurements("faithful"), engine=engine)
        cells = table.best(table.values.size).itertuples(index=False)
        rankings[engine] = [f"{model},{G}" for model, G, _ in cells]
    for place, model in enumerate(FAITHFUL_BY_ICL, 1):
        places = {engine: ranking.index(model) + 1.0 for engine, ranking in rankings.items()}
        yield _row(("faithful", "book, ch. 3", model, "rank by ICL"), str(place), places)


def _row(
    names: tuple[str | None, ...], printed: str | None, values: dict[str, float], same_model: bool = True
) -> dict[str, Any]:
    matches = agree = None
    if printed is not None:
        figure = Decimal(printed)
        matches = all(Decimal(value).quantize(figure) == figure for value in values.values())
    if "mclust" in values:
        agree = same_model and math.isclose(*values.values(), rel_tol=_ENGINES_AGREE_WITHIN)
    return {
        **dict(zip(("result", "source", "model", "quantity"), names, strict=True)),
        "published": float(printed or "nan"),
        "mclust": values.get("mclust", math.nan),
        "native": values["native"],
        "matches": matches,
        "engines_agree": agree,
    }


def _model(fit: Fit) -> str:
    if not isinstance(fit, DiscriminantFit):
        return f"{fit.model_name},{fit.G}"
    if fit.model_type == "EDDA":
        return fit.model_names[0]
    return " + ".join(f"{name},{part.G}" for name, part in zip(fit.model_names, fit.mixtures, strict=True))


def _pictures(fits: dict[str, Any]) -> list[Picture]:
    plots = [
        ("diabetes_bic", "diabetes: BIC.", "plot_criterion", {"table": fits["diabetes"].bic_table}),
        ("diabetes_classes", "diabetes: the chosen fit.", "plot_classification", {"fit": fits["diabetes"]}),
        ("faithful_density", "faithful: density contours.", "plot_density", {"fit": fits["faithful"]}),
        ("acidity_density", "acidity: density.", "plot_density", {"fit": fits["acidity"]}),
    ]
    return [Picture(name, caption, f"mixture_plots:{plot}", data) for name, caption, plot, data in plots]
