"""How far each audio format moves a recording's median F2.

    python benchmarks/audio_formats.py MANIFEST [COLUMN=VALUE]

The manifest, or the rows that COLUMN=VALUE chooses, should be of good wideband recordings. The first 30 s of
twelve of them are saved in each format and measured. AMR needs SoX, and is left out if that is not installed.
"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import av
import numpy as np
import soundfile

import formantstat as fs
from formantstat.io.audio import open_audio, resample, write_wav
from formantstat.io.manifest import read_manifest

RECORDINGS, SECONDS, RATE = 12, 30, 16000


def by_libsndfile(container, subtype, path, samples, rate):
    with soundfile.SoundFile(path, "w", rate, 1, subtype, format=container) as file:
        for start in range(0, len(samples), rate):
            file.write(samples[start : start + rate])


def by_ffmpeg(container, codec, bit_rate, path, samples, rate):
    with av.open(str(path), "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        stream.codec_context.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode())


def by_sox(kind, mode, path, samples, rate):
    write_wav(path.with_suffix(".wav"), samples, rate)
    subprocess.run(["sox", "-R", path.with_suffix(".wav"), "-t", kind, "-C", str(mode), path], check=True)


FORMATS = {
    "WAV, float, 44.1 kHz": (44100, partial(by_libsndfile, "WAV", "FLOAT")),
    "WAV, 16-bit, 8 kHz": (8000, partial(by_libsndfile, "WAV", "PCM_16")),
    "FLAC, 16 kHz": (16000, partial(by_libsndfile, "FLAC", "PCM_16")),
    "AIFF, 22.05 kHz": (22050, partial(by_libsndfile, "AIFF", "PCM_16")),
    "WAV, mu-law": (8000, partial(by_libsndfile, "WAV", "ULAW")),
    "WAV, A-law": (8000, partial(by_libsndfile, "WAV", "ALAW")),
    "SPHERE, mu-law": (8000, partial(by_libsndfile, "NIST", "ULAW")),
    "WAV, GSM 06.10": (8000, partial(by_libsndfile, "WAV", "GSM610")),
    "WAV, IMA ADPCM, 8 kHz": (8000, partial(by_libsndfile, "WAV", "IMA_ADPCM")),
    "WAV, MS ADPCM, 8 kHz": (8000, partial(by_libsndfile, "WAV", "MS_ADPCM")),
    "Ogg Vorbis, 16 kHz": (16000, partial(by_libsndfile, "OGG", "VORBIS")),
    "MP3, 32 kbit/s": (16000, partial(by_ffmpeg, "mp3", "libmp3lame", 32000)),
    "Opus, 16 kbit/s": (16000, partial(by_ffmpeg, "ogg", "libopus", 16000)),
    "m4a (AAC), 32 kbit/s": (16000, partial(by_ffmpeg, "ipod", "aac", 32000)),
    "WMA, 32 kbit/s": (16000, partial(by_ffmpeg, "asf", "wmav2", 32000)),
}
AMR = {
    "AMR, 12.2 kbit/s": (8000, partial(by_sox, "amr-nb", 7)),
    "AMR, 4.75 kbit/s": (8000, partial(by_sox, "amr-nb", 0)),
}


def median_f2(path):
    return fs.measure(path, cache=False)["F2"].median()


def main(manifest, *conditions):
    entries = read_manifest(manifest, where=dict(condition.split("=") for condition in conditions))
    formats = FORMATS | (AMR if shutil.which("sox") else {})
    shifts = {name: [] for name in formats}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "copy"
        for entry in entries[:: max(len(entries) // RECORDINGS, 1)][:RECORDINGS]:
            with open_audio(entry.source.path, entry.source.channel) as audio:
                speech = np.concatenate(
                    list(resample(audio.blocks(np.array([[0, SECONDS]])), audio.rate, RATE))
                )
            speech *= 0.7 / np.abs(speech).max()
            write_wav(path, speech, RATE)
            original = median_f2(path)
            for name, (rate, save) in formats.items():
                save(path, np.concatenate(list(resample([speech], RATE, rate))), rate)
                shifts[name].append(100 * (median_f2(path) / original - 1))
    print("| Format | Mean shift of median F2 | Largest shift |\n|---|---|---|")
    for name, values in shifts.items():
        print(f"| {name} | {np.mean(values):+.1f}% | {max(values, key=abs):+.1f}% |")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
