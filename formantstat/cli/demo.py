"""`formantstat demo`."""

from pathlib import Path

from formantstat.cli.selection import Flag


def demo(*, out: Path = Path("formantstat-demo"), engine: str = "auto", overwrite: Flag = False) -> None:
    """Measure a synthesised recording; train and validate on real speakers' frames; and report two cases.

    Parameters
    ----------
    out
        The folder to write to.
    engine
        auto, mclust or native.
    overwrite
        Write into a folder that holds files of the same names that the demo did not make.
    """
    from formantstat.datasets.demo import run_demo

    for heading, text in run_demo(out, engine=engine, overwrite=overwrite):
        print(heading, *text.splitlines(), sep="\n  ", end="\n\n", flush=True)
