"""`formantstat replicate mclust`."""

from pathlib import Path
from typing import Literal


def mclust(*, out: Path, engine: Literal["auto", "mclust", "native"] = "auto") -> int:
    """Rerun the results that mclust's vignettes and book print, in mclust and natively.

    Parameters
    ----------
    out
        The folder for results.csv and report.html.
    engine
        The native column is always filled. auto fills mclust's too, if R works; native leaves R alone.
    """
    from formantstat.replication.mclust_results import replicate_mclust, verdict

    experiment = replicate_mclust(engine=engine)
    experiment.save(out)
    print(f"{experiment.summary()}\n\n{verdict(experiment.results)} The results are in {out}.")
    return 0 if experiment.results[["matches", "engines_agree"]].all(axis=None) else 1
