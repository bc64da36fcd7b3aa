"""How well copies of the same speech are recognised, and whether different recordings ever are.

    python benchmarks/copies.py MANIFEST

In the manifest, files with one speaker and session must be the same speech, and no others.
"""

import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import soundfile

from formantstat.acoustics.measuring import measure_source, measure_sources
from formantstat.acoustics.overlap import find_overlaps, marks
from formantstat.acoustics.settings import preset
from formantstat.io.audio import open_audio
from formantstat.io.manifest import read_manifest
from formantstat.io.source import Source

EXCERPTS, SECONDS = 30, (5, 10, 20)
FORMATS = {"FLAC": "PCM_16", "MP3": "MPEG_LAYER_III", "WAV": "ULAW"}


def main(manifest):
    entries, settings = read_manifest(manifest), preset("default")
    all_marks = list(map(marks, measure_sources([(entry.source, None) for entry in entries], settings)))
    ids = [(entry.speaker, entry.session) for entry in entries]
    pairs = list(combinations(range(len(ids)), 2))
    same, found = {(a, b) for a, b in pairs if ids[a] == ids[b]}, set(find_overlaps(all_marks))
    print(f"The same speech in another condition: {len(found & same)} of {len(same)} pairs found")
    print(f"Different speech: {len(found - same)} of {len(pairs) - len(same):,} pairs taken for copies")

    random = np.random.default_rng(1)
    chosen = random.choice(len(entries), min(EXCERPTS, len(entries)), replace=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "excerpt"
        for seconds in SECONDS:
            hits = dict.fromkeys(FORMATS, 0)
            for at in chosen:
                with open_audio(entries[at].source.path, entries[at].source.channel) as audio:
                    start = random.uniform(0, audio.stated_seconds - seconds)
                    samples = 0.4 * np.concatenate(list(audio.blocks(np.array([[start, start + seconds]]))))
                for container, subtype in FORMATS.items():
                    soundfile.write(path, samples, audio.rate, subtype, format=container)
                    excerpt = marks(measure_source(Source(path), settings, cache=False))
                    hits[container] += (at, len(entries)) in find_overlaps(
                        [*all_marks, excerpt], len(entries)
                    )
            counts = ", ".join(f"{count} as {FORMATS[name]} {name}" for name, count in hits.items())
            print(f"Quieter {seconds} s excerpts found, of {len(chosen)}: {counts}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
