"""The whole chain on the bundled data."""

from collections.abc import Iterator
from pathlib import Path

from formantstat.acoustics.gathering import measure
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.acoustics.tabled import as_measurement
from formantstat.casework.training import train
from formantstat.datasets.librispeech import CREDIT, librispeech
from formantstat.io.audio import write_wav
from formantstat.io.output import refuse_overwrite, write_csv, write_whole

_RATE = 8000
_NAMES = (
    "synthesised.wav",
    "synthesised.csv",
    "system.fstat",
    "validation",
    "same-speaker",
    "different-speaker",
)
_CAUTION = "A demonstration on read speech, which is easier than casework. This system is not fit for a case."


def run_demo(folder: Path, *, engine: str, overwrite: bool) -> Iterator[tuple[str, str]]:
    """Do each step, and give its heading and outcome. An earlier demo's folder may be used again."""
    audio, table, system_file, validation, same, different = paths = [folder / name for name in _NAMES]
    marker = folder / "about-this-demo.txt"
    refuse_overwrite(paths, [], overwrite or marker.exists())
    with write_whole(marker) as draft:
        draft.write_text(f"{_CAUTION}\n{CREDIT}\n", encoding="utf-8")

    write_wav(audio, synthesise_speech(1, rate=_RATE), _RATE)
    measured = measure(audio, cache=False)
    write_csv(measured, table)
    yield f"1. Measured {audio}", as_measurement(measured).summary()

    frames = librispeech()
    suspect, other = sorted(frames["speaker"][frames["session"] == "2"].unique())[:2]
    reference = frames[~frames["speaker"].isin([suspect, other])]
    system = train(reference, population=f"Men reading English audiobooks aloud. {CREDIT}", engine=engine)
    system.save(system_file)
    system.validation.save(validation)
    yield f"2. Trained and validated on real speakers: {validation / 'report.html'}", system.summary()

    known = frames[frames["recording"] == f"{suspect}-1"]
    for step, (out, speaker) in enumerate([(same, suspect), (different, other)], 3):
        case = {"Case": f"The {out.name} example", "Caution": _CAUTION}
        result = system.compare(known, frames[frames["recording"] == f"{speaker}-2"], case=case)
        result.save(out, overwrite=True)
        yield f"{step}. A {out.name} case that the system never saw: {out / 'report.html'}", result.summary()
