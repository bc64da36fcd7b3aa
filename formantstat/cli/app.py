"""The list of commands. Their modules import nothing heavy, so `--help` is quick."""

from cyclopts import App

from formantstat import __version__

app = App(
    name="formantstat",
    help="Forensic voice comparison from formants.",
    version=__version__,
    help_format="plaintext",
)
replicate = App(name="replicate", help="Rerun a published experiment beside its published figures.")
app.command(replicate)
