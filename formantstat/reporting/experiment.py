"""Save a replicated experiment: its tables as CSV, and a report."""

from importlib import import_module
from pathlib import Path

from matplotlib.figure import Figure

from formantstat.casework.provenance import software_versions
from formantstat.io.output import refuse_overwrite, write_csv
from formantstat.replication.experiment import Experiment, Picture
from formantstat.reporting.document import write_document


def write_experiment(experiment: Experiment, out_dir: str | Path) -> None:
    """Write results.csv, a CSV file for each further table, and a self-contained report.html."""
    out = Path(out_dir)
    tables = {"results": experiment.results, **experiment.tables}
    files = {out / f"{name}.csv": frame for name, frame in tables.items()}
    refuse_overwrite(files, experiment.inputs, overwrite=True)
    for path, frame in files.items():
        write_csv(frame, path)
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
