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


replicate = App(name="replicate", help="Rerun a published experiment beside its published figures.")
app.command(replicate)
app.command("formantstat.cli.measure:measure", name="measure", help="Measure formants into a table of frames.")
app.command("formantstat.cli.inspect:inspect", name="inspect", help="Check quality and tracks; export to Praat.")
app.command("formantstat.cli.degrade:degrade", name="degrade", help="Copy recordings into a poorer channel.")
app.command("formantstat.cli.scores:calibrate", name="calibrate")
app.command("formantstat.cli.scores:metrics", name="metrics")
app.command("formantstat.cli.cache:cache", name="cache", help="Show or clear the cache of measurements.")
replicate.command("formantstat.cli.replicate_becker:becker2008", name="becker2008")
app.command("formantstat.cli.train:train", name="train", help="Train, calibrate and validate a system.")
app.command("formantstat.cli.validate:validate", name="validate", help="Report how well a system does.")
app.command("formantstat.cli.compare:compare", name="compare", help="Give a case's likelihood ratio and report.")
app.command("formantstat.cli.compare:rerun", name="rerun", help="Compute a saved result again and check it.")
app.command("formantstat.cli.enrol:enrol", name="enrol", help="Enrol speakers in a database.")
app.command("formantstat.cli.enrol:add_speakers", name="add-speakers", help="Add speakers to a database.")
app.command("formantstat.cli.enrol:remove_speakers", name="remove-speakers", help="Remove speakers from one.")
app.command("formantstat.cli.identify:identify", name="identify", help="Rank enrolled speakers: not evidence.")
app.command("formantstat.cli.demo:demo", name="demo", help="Run the whole chain on the bundled data.")
app.command("formantstat.cli.doctor:doctor", name="doctor", help="Show which Praat, R, mclust and rpy2 work.")
replicate.command("formantstat.cli.replicate_mclust:mclust", name="mclust")
