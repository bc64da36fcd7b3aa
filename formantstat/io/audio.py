"""Decode audio of any common format in blocks, resample it, and write WAV files."""

import wave
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from formantstat.errors import InputError
from formantstat.io.files import open_input
from formantstat.io.output import write_whole

MIN_RATE, MAX_RATE = 8_000, 384_000
MAX_HOURS = 12
BLOCK = 1 << 17

# Containers that hold their own sound. Playlists and scripts, which name other files or URLs, are left out.
_CONTAINERS = (
    "wav,w64,flac,aiff,au,caf,mp3,aac,ac3,eac3,ogg,mov,amr,asf,nistsphere,gsm,dss,voc,wv,ape,"
    "matroska,avi,flv,mpeg,mpegts"
)
# Channels are one signal if all but this share of each one's power is a copy of the first.
_CHANNEL_RESIDUE = 1e-3


class Audio:
    """One channel of an open audio file. Reading `blocks` counts `decoded` samples and adds `notes`."""

    def __init__(self, path: Path, container: Any, channel: int | None) -> None:
        self.path, self.notes = path, list[str]()
        self._container, self.decoded = container, 0
        streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
        if not streams:
            raise InputError(f"{path} has no sound that can be decoded. Export its audio as WAV.")
        channels = [
            (stream, at) for stream in streams for at in range(stream.codec_context.layout.nb_channels)
        ]
        if (channel or 1) > len(channels):
            raise InputError(f"{path} has {len(channels)} channel(s), so there is no channel {channel or 1}.")
        if channel is None and len(streams) > 1:
            raise self._choose_channel(f"{len(streams)} sound tracks", len(channels))
        self._stream, self._index = channels[(channel or 1) - 1]
        self._compare_channels = channel is None and len(channels) > 1
        self.rate: int = self._stream.codec_context.sample_rate
        self.codec: str = self._stream.codec_context.codec.canonical_name
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise InputError(
                f"{path} is sampled at {self.rate} Hz. Formants need {MIN_RATE} to {MAX_RATE} Hz; "
                "ask for the original recording."
            )

    @property
    def stated_seconds(self) -> float:
        """The length according to the header, or 0 if it does not say."""
        return (self._container.duration or 0) / 1e6

    def blocks(
        self, spans: np.ndarray, overhear: Callable[[np.ndarray], None] | None = None
    ) -> Iterator[np.ndarray]:
        """The samples within `spans`, shape (n, 2) in seconds, sorted and apart. Full scale is 1.

        `overhear` is given all the sound from the first span to the last, gaps included.
        """
        edges = np.round(spans * self.rate)
        taken = 0
        products: Any = 0.0
        for block in self._decode():
            first, self.decoded = self.decoded, self.decoded + block.shape[1]
            inside = edges[
                np.searchsorted(edges[:, 1], first, "right") : np.searchsorted(edges[:, 0], self.decoded)
            ]
            if overhear and self.decoded > edges[0, 0]:
                start, end = np.clip([edges[0, 0] - first, edges[-1, 1] - first], 0, block.shape[1]).astype(
                    int
                )
                overhear(np.nan_to_num(block[self._index, start:end], posinf=0, neginf=0))
            if len(inside):
                cuts = np.clip(inside - first, 0, block.shape[1]).astype(int)
                part = np.concatenate([block[:, start:end] for start, end in cuts], axis=1)
                taken += part.shape[1]
                refuse_too_long(self.path, taken / self.rate)
                if not (np.abs(part if self._compare_channels else part[self._index]) < 1e12).all():
                    raise InputError(
                        f"{self.path} has samples that are not numbers (NaN or infinite), at or after "
                        f"{first / self.rate:.0f} s. Export it again from the original."
                    )
                if self._compare_channels and part.size:
                    centred = part - part.mean(axis=1, keepdims=True, dtype=float)
                    products = products + centred @ centred.T
                if part.size:
                    yield part[self._index]
            if self.decoded >= edges[-1, 1]:
                break
        if np.ndim(products):
            power = np.diag(products)
            copied = products[0] ** 2 >= (1 - _CHANNEL_RESIDUE) * power[0] * power
            if power.any() and not (copied.all() and power.all()):
                raise self._choose_channel(f"{len(power)} channels that differ", len(power))

    def _choose_channel(self, cause: str, count: int) -> InputError:
        return InputError(
            f"{self.path} has {cause}, and mixing them would give formants that belong to no one. "
            f"Choose a channel from 1 to {count}, with the channel option or the manifest's channel column."
        )

    def _decode(self) -> Iterator[np.ndarray]:
        """All channels, shape (channels, samples). Codecs' frames are tiny, so they are converted in bulk."""
        import av

        queue, shape = av.AudioFifo(), None
        for frame in self._frames():
            frame.pts = None
            now = (frame.sample_rate, frame.layout.nb_channels, frame.format.name)
            shape = shape or now
            if now != shape or now[0] != self.rate:
                raise InputError(
                    f"{self.path} changes its rate or channels near {self.decoded / self.rate:.0f} s, as "
                    "joined files do. Use the parts separately, or export it as one WAV file."
                )
            queue.write(frame)
            if queue.samples >= BLOCK:
                yield _as_floats(queue.read())
        if queue.samples:
            yield _as_floats(queue.read())

    def _frames(self) -> Iterator[Any]:
        import av

        samples, damaged = 0, False
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    damaged = True
                    continue
                for frame in frames:
                    # Skipping a damaged stretch would shift every later time against its TextGrid.
                    if damaged and samples:
                        raise InputError(
                            f"{self.path} is damaged at {samples / self.rate:.1f} s. "
                            "Copy it again, or choose an end before that time."
                        )
                    samples, damaged = samples + frame.samples, False
                    yield frame
        except av.FFmpegError:
            damaged = True
        if damaged or _is_cut_short(self.path):
            self.notes.append(
                f"The file is cut short or damaged at its end; {samples / self.rate:.1f} s were read."
            )


def _is_cut_short(path: Path) -> bool:
    """Whether a WAV or AIFF file has fewer bytes than its header promises. FFmpeg does not tell."""
    with open_input(path) as file:
        tag, size = file.read(4), file.read(4)
    promised = int.from_bytes(size, "little" if tag == b"RIFF" else "big")
    # Recorders that stream their output promise 2 GB or 4 GB, since they cannot know.
    return tag in (b"RIFF", b"FORM") and path.stat().st_size < promised < 0x7FFF0000


def _as_floats(frame: Any) -> np.ndarray:
    samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(-1, frame.layout.nb_channels).T
    if samples.dtype.kind == "f":
        return samples
    half_range = 2.0 ** (8 * samples.dtype.itemsize - 1)
    return samples / half_range - (samples.dtype.kind == "u")


def refuse_too_long(path: Path, seconds: float) -> None:
    """Stop if the audio to be measured is past the limit."""
    if seconds > 3600 * MAX_HOURS:
        raise InputError(
            f"{path} is longer than the limit of {MAX_HOURS} hours. Choose a part with start and end."
        )


@contextmanager
def open_audio(path: Path, channel: int | None = None) -> Iterator[Audio]:
    """Open a local audio or video file, whatever its suffix. `channel` counts from 1."""
    import av

    # FFmpeg gets a nameless file object and no protocols, so it can open nothing else.
    with open_input(path) as named, open(named.fileno(), "rb", closefd=False) as file:
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
        try:
            container = av.open(file, "r", container_options=options)
        except (av.FFmpegError, OSError, UnicodeError):
            raise InputError(
                f"{path} is not audio in a known format, or its header is damaged. Export it as WAV."
            ) from None
        with container:
            yield Audio(path, container, channel)


def resample(blocks: Iterable[np.ndarray], rate: int, new_rate: int) -> Iterator[np.ndarray]:
    """Mono blocks at another rate, with no delay."""
    if rate == new_rate:
        yield from blocks
        return
    import soxr

    stream = soxr.ResampleStream(rate, new_rate, 1, dtype="float32")
    # An offset would ring at both ends, so it goes round the filter.
    offset = None
    for block in blocks:
        offset = np.float64(block.mean(dtype=float) if offset is None else offset)
        yield stream.resample_chunk((block - offset).astype(np.float32)) + offset
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True) + (offset or 0.0)


def write_wav(path: str | Path, samples: np.ndarray | Iterable[np.ndarray], rate: int) -> None:
    """Write 16-bit WAV from samples within -1 to 1: shape (n,) or (n, channels), or mono blocks."""
    whole = isinstance(samples, np.ndarray)
    with write_whole(path) as draft, wave.open(str(draft), "wb") as file:
        file.setnchannels(samples.shape[1] if isinstance(samples, np.ndarray) and samples.ndim == 2 else 1)
        file.setsampwidth(2)
        file.setframerate(int(rate))
        for block in [samples] if whole else samples:
            file.writeframes(
                np.clip(np.round(np.asarray(block) * 32768), -32768, 32767).astype("<i2").tobytes()
            )
