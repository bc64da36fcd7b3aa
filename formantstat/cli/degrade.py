"""`formantstat degrade`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from formantstat.cli.selection import Flag, Part, WhereOption, parse_where


def degrade(
    inputs: list[Path],
    /,
    *,
    out: Path,
    like: Path | None = None,
    like_channel: int | None = None,
    band: tuple[float, float] | None = None,
    codec: str | None = None,
    snr: float | None = None,
    condition: str = "degraded",
    where: WhereOption = None,
    part: Part | None = None,
    seed: int = 1,
    overwrite: Flag = False,
) -> None:
    """Copy recordings into a poorer channel, to make reference data that fit a case.

    Parameters
    ----------
    inputs
        Audio files, manifests or folders.
    out
        A folder for the copies and their manifest.csv.
    like
        A case recording whose band, codec and noise the copies get.
    like_channel
        That recording's audio channel, if it has several.
    band
        The low and high edge in Hz, as in --band 300 3400.
    codec
        A codec to pass through, such as gsm, mulaw, opus or mp3.
    snr
        Add noise this many dB below the speech.
    condition
        The copies' condition in the new manifest.
    seed
        The seed of the noise.
    overwrite
        Replace earlier copies.
    """
    from formantstat.acoustics import degrading
    from formantstat.io.source import Source

    selection: dict[str, Any] = asdict(part or Part())
    manifest = degrading.degrade(
        inputs,
        out,
        like=None if like is None else Source(like, like_channel),
        band=band,
        codec=codec,
        snr=snr,
        condition=condition,
        where=parse_where(where),
        seed=seed,
        overwrite=overwrite,
        **selection,
    )
    print(f"Wrote the copies and {manifest}, which says what was done to each.")
