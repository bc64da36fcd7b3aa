"""Save a replicated experiment: its tables as CSV, and a report."""

from importlib import import_module
from pathlib import Path

from matplotlib.figure import Figure

from formantstat.casework.provenance import software_versions
from formantstat.io.output import write_csv
from formantstat.replication.experiment import Experiment, Picture
from formantstat.reporting.document import write_document


def write_experiment(experiment: Experiment, out_dir: str | Path) -> None:
    """Write results.csv, a CSV file for each further table, and a self-contained report.html."""
    out = Path(out_dir)
    for name, frame in {"results": experiment.results, **experiment.tables}.items():
        write_csv(frame, out / f"{name}.csv")
    write_document(
        "experiment.md",
        out / "report.html",
        title=experiment.title,
        figures={name: draw(picture) for name, picture in experiment.pictures.items()},
        experiment=experiment,
        versions=software_versions(experiment.settings.get("Engine", "native")),
    )


def draw(picture: Picture) -> Figure:
    """Call the plot that a picture names."""
    module, _, function = picture.plot.partition(":")
    return getattr(import_module(f"formantstat.reporting.{module}"), function)(**picture.data)
