"""Pass a signal through a speech or audio codec and back."""

import io
from dataclasses import dataclass

import numpy as np

_RATE = 8000


@dataclass(frozen=True)
class Codec:
    label: str
    encoder: str
    container: str
    bit_rate: int
    delay: int = 0
    """Samples by which the decoded signal is late."""


CODECS = {
    "gsm": Codec("GSM 06.10", "GSM610", "wav", 13000),
    "mulaw": Codec("G.711 mu-law", "pcm_mulaw", "wav", 64000),
    "alaw": Codec("G.711 A-law", "pcm_alaw", "wav", 64000),
    "g726": Codec("G.726 at 24 kbit/s", "g726", "wav", 24000),
    "g723": Codec("G.723.1 at 6.3 kbit/s", "g723_1", "g723_1", 6300, delay=60),
    "opus": Codec("Opus at 12 kbit/s", "libopus", "ogg", 12000),
    "mp3": Codec("MP3 at 16 kbit/s", "libmp3lame", "mp3", 16000, delay=529),
}


def transcode(samples: np.ndarray, rate: int, name: str) -> np.ndarray:
    """Encode and decode samples between -1 and 1. The result has the same rate, length and timing."""
    import soxr

    codec = CODECS[name]
    narrow = samples if rate == _RATE else soxr.resample(samples, rate, _RATE)
    # The padding lets a codec finish its last frame.
    pcm = np.round(np.clip(np.pad(narrow, (0, 1200)), -1, 1) * 32767).astype(np.int16)
    decoded, decoded_rate = _through_libsndfile(pcm, codec) if name == "gsm" else _through_ffmpeg(pcm, codec)
    decoded = decoded[codec.delay :]
    return (decoded if decoded_rate == rate else soxr.resample(decoded, decoded_rate, rate))[: len(samples)]


def _through_libsndfile(pcm: np.ndarray, codec: Codec) -> tuple[np.ndarray, int]:
    """PyAV's FFmpeg can decode GSM but not encode it."""
    import soundfile

    file = io.BytesIO()
    soundfile.write(file, pcm, _RATE, subtype=codec.encoder, format=codec.container)
    file.seek(0)
    return soundfile.read(file)


def _through_ffmpeg(pcm: np.ndarray, codec: Codec) -> tuple[np.ndarray, int]:
    import av

    file = io.BytesIO()
    with av.open(file, "w", format=codec.container) as output:
        options = {"compression_level": "3", "application": "voip"} if codec.encoder == "libopus" else {}
        stream = output.add_stream(codec.encoder, rate=_RATE, layout="mono", options=options)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = codec.bit_rate
        frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = _RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r", format=codec.container) as source:
        frames = list(source.decode(audio=0))
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return decoded / (32768.0 if decoded.dtype == np.int16 else np.float64(1)), frames[0].sample_rate
