"""The list of commands. Their modules import nothing heavy, so `--help` is quick."""

from typing import Annotated, Any

from cyclopts import App, Parameter

from formantstat import __version__
from formantstat.parallel import workers

app = App(
    name="formantstat",
    help="Forensic voice comparison from formants.",
    version=__version__,
    help_format="plaintext",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.meta.suppress_keyboard_interrupt = False


@app.meta.default
def _run(
    *arguments: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    jobs: Annotated[int | None, Parameter(help="Use at most this many cores.")] = None,
    cluster: Annotated[str | None, Parameter(help="Work on the Dask cluster at this address.")] = None,
) -> Any:
    with workers(jobs=jobs, cluster=cluster):
        return app(arguments)


# Each command's name, its function in this folder, and its line in --help, in the order shown there.
_COMMANDS = {
    "demo": ("demo:demo", "Run the whole chain on the bundled data."),
    "train": ("train:train", "Train, calibrate and validate a system."),
    "validate": ("validate:validate", "Report how well a system does."),
    "compare": ("compare:compare", "Give a case's likelihood ratio and report."),
    "rerun": ("compare:rerun", "Compute a saved result again and check it."),
    "measure": ("measure:measure", "Measure formants into a table of frames."),
    "inspect": ("inspect:inspect", "Check quality and tracks; export to Praat."),
    "degrade": ("degrade:degrade", "Copy recordings into a poorer channel."),
    "calibrate": ("scores:calibrate", "Turn any system's scores into likelihood ratios."),
    "metrics": ("scores:metrics", "Measure how good a table of likelihood ratios is."),
    "enrol": ("enrol:enrol", "Enrol speakers in a database."),
    "add-speakers": ("enrol:add_speakers", "Add speakers to a database."),
    "remove-speakers": ("enrol:remove_speakers", "Remove speakers from a database."),
    "identify": ("identify:identify", "Rank enrolled speakers. This is not evidence."),
    "cache": ("cache:cache", "Show or clear the cache of measurements."),
    "doctor": ("doctor:doctor", "Show which Praat, R, mclust and rpy2 work."),
}
_REPLICATIONS = {
    "becker2008": ("replicate_becker:becker2008", "Becker, Jessen and Grigoras (2008), on any manifest."),
    "almaadeed2016": ("replicate_almaadeed:almaadeed2016", "Almaadeed, Aggoun and Amira (2016), likewise."),
    "mclust": ("replicate_mclust:mclust", "mclust's published results, on both engines."),
}

replicate = App(name="replicate", help="Rerun a published experiment beside its published figures.")
app.command(replicate)
for parent, commands in ((app, _COMMANDS), (replicate, _REPLICATIONS)):
    for place, (name, (function, line)) in enumerate(commands.items()):
        parent.command(f"formantstat.cli.{function}", name=name, help=line, sort_key=place)
