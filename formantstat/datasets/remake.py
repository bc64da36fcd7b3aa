"""Remake the bundled frames: python -m formantstat.datasets.remake MANIFEST

The manifest lists LibriSpeech chapters with `speaker`, `session`, `sex` and the `condition` "mobile".
"""

import sys

from formantstat.acoustics.gathering import measure
from formantstat.datasets.librispeech import FILE, LABELS

_FRAMES_A_RECORDING = 2600
_WOMEN = 4
_MAX_BYTES = 4_900_000


def remake(manifest: str) -> None:
    frames = measure(manifest, where={"condition": "mobile"})
    frames.attrs = {}
    women = sorted(frames["speaker"][(frames["sex"] == "F") & (frames["session"] == "2")].unique())[:_WOMEN]
    frames = frames[(frames["sex"] == "M") | frames["speaker"].isin(women)]
    frames = frames.groupby("recording").head(_FRAMES_A_RECORDING)
    frames = frames.assign(recording=frames["speaker"] + "-" + frames["session"], time=1000 * frames["time"])
    numbers = list(frames.select_dtypes("number"))
    stored = frames[[*LABELS, *numbers]].round().astype(dict.fromkeys(numbers, "int32"))
    stored.to_parquet(
        FILE,
        index=False,
        compression="zstd",
        compression_level=19,
        use_dictionary=LABELS,
        column_encoding=dict.fromkeys(numbers, "BYTE_STREAM_SPLIT") | {"time": "DELTA_BINARY_PACKED"},
    )
    size = FILE.stat().st_size
    if size > _MAX_BYTES:
        sys.exit(f"{FILE} has {size:,} bytes, and may have {_MAX_BYTES:,}. Keep fewer frames.")
    print(f"Wrote {len(stored):,} frames in {size:,} bytes to {FILE}.")


if __name__ == "__main__":
    remake(sys.argv[1])
