"""`identify`: rank the enrolled speakers for each clip, and decide whether it is any of them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from formantstat.acoustics.gathering import Gathered, Input, gather
from formantstat.acoustics.measurement import Measurement
from formantstat.acoustics.overlap import find_overlaps, marks
from formantstat.acoustics.settings import PRESETS, Settings
from formantstat.casework.strangers import FEWEST_STRANGERS, field_score
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import listing
from formantstat.io.manifest import with_unique_names
from formantstat.io.source import Source
from formantstat.io.tables import Where

if TYPE_CHECKING:
    from formantstat.casework.database import Database

CAUTION = "An investigative ranking, not evidence. For a likelihood ratio, use formantstat compare."
CANDIDATE, BELOW_THRESHOLD, NONE_OF_THESE = "candidate", "below threshold", "none of these"
UNDECIDED, REFUSED = "undecided", "refused"
_TYPES = {
    "recording": object,
    "rank": "Int64",
    "speaker": object,
    "score": float,
    "decision": object,
    "lead": float,
    "false_alarm_rate": float,
    "vowel_seconds": float,
    "note": object,
}
_TELEPHONE_HIGH_HZ, _WIDEBAND_HIGH_HZ = 4000, 4400
_TOO_FEW = (
    f'"None of these" cannot be decided, as measuring false alarms takes {2 * FEWEST_STRANGERS} speakers. '
    "Enrol more, or give other people's recordings as a --background."
)


@dataclass(frozen=True)
class Clips:
    """Everything that the user named. `unread` gives the reason, by name, for what could not be listed."""

    gathered: Gathered
    unread: Mapping[str, InputError]


def identify(
    database: "Database | str | Path",
    inputs: Input | Sequence[Input],
    *,
    top: int | None = 10,
    false_alarm: float = 0.05,
    where: Where | None = None,
    cache: bool = True,
    **part: Any,
) -> pd.DataFrame:
    """Rank the enrolled speakers for each clip. This is an investigative lead, not evidence: see `compare`.

    `inputs` is audio, a table or DataFrame of frames, a manifest, a folder, or a list of them. `part` holds
    any of `channel`, `start`, `end`, `textgrid`, `tier`, `labels` and `formant_set`.

    A `recording` gets a row for each of its `top` speakers (None: all), with `rank`, `speaker` and `score`.
    `lead` is the score less the mean of the second and third (among under ten speakers, the score), and
    `false_alarm_rate` is how often a stranger's clip of that length gave anyone such a lead. The `decision`
    is "candidate" if that is at most `false_alarm`, and else "below threshold" or, if the clip has no
    candidate, "none of these". It is "undecided" where the rate is unknown, and "refused", in one row, for
    an unusable clip; `note` says why.
    """
    if isinstance(database, str | Path):
        from formantstat.casework.database import load_database

        database = load_database(database)
    if not hasattr(database, "candidates"):
        raise InputError(f"identify needs a database from enrol, not a {type(database).__name__}.")
    return rank_clips(database, list_clips(inputs, where, part), top, false_alarm, cache=cache)


def list_clips(inputs: Input | Sequence[Input], where: Where | None, part: Mapping[str, Any]) -> Clips:
    """The clips in these inputs. One bad input among several does not stop the others."""
    items = [inputs] if isinstance(inputs, str | Path | Source | pd.DataFrame) else list(inputs)
    Source(Path(), **part)  # A faulty option is the caller's error, and no clip's.
    lists, unread = [], {}
    for number, item in enumerate(items, 1):
        try:
            lists.append(gather(item, where=where, **part))
        except InputError as error:
            if len(items) == 1:
                raise
            given = item.path if isinstance(item, Source) else item
            unread[f"input {number}" if isinstance(given, pd.DataFrame) else str(given)] = error
    if not items:
        raise InputError("There is nothing to identify. Name a recording, a table, a manifest or a folder.")
    entries = [entry for one in lists for entry in one.entries]
    if len(lists) > 1:
        # Inputs may share names and row numbers, and each clip needs a name of its own.
        entries = [replace(entry, row=row) for row, entry in enumerate(entries, 1)]
    ready = [measurement for one in lists for measurement in one.ready]
    files = [file for one in lists for file in one.files] + list(map(Path, unread))
    return Clips(Gathered(with_unique_names(entries), ready, files, len(entries) > 1), unread)


def rank_clips(
    database: "Database", clips: Clips, top: int | None, false_alarm: float, *, cache: bool
) -> pd.DataFrame:
    """The table that `identify` describes."""
    if top is not None and not (isinstance(top, Real) and top % 1 == 0 and int(top) >= 1):
        raise InputError(f"top is {top!r}. Give a whole number from 1.")
    if not (isinstance(false_alarm, float) and 0 < false_alarm < 1):
        raise InputError(f"false_alarm is {false_alarm!r}. Give a share between 0 and 1, such as 0.05.")
    results = clips.gathered.results(database.settings or Settings(), cache=cache)
    usable = [_usable(result, database) for result in results]
    scores = database.candidates.scores(one.frames for one in usable if isinstance(one, Measurement))
    rows: list[tuple[Any, ...]] = []
    refused = list(clips.unread)
    for entry, clip in zip(clips.gathered.entries, usable, strict=True):
        own = next(scores) if isinstance(clip, Measurement) else clip
        if isinstance(own, InputError):
            refused.append(entry.name)
            rows.append(_refusal(entry.name, own))
        elif isinstance(clip, Measurement):
            rows += _ranking(entry.name, clip, own, database, top and int(top), false_alarm)
    rows += [_refusal(name, error) for name, error in clips.unread.items()]
    if refused:
        message = f"Refused {len(refused)} clip(s), and the column note says why: {listing(refused, 4)}."
        warnings.warn(message, FormantstatWarning, stacklevel=3)
    columns = zip(_TYPES.items(), zip(*rows, strict=True), strict=True)
    table = {name: pd.Series(values, dtype=kind) for (name, kind), values in columns}
    return pd.DataFrame(table | {"caution": CAUTION})


def false_alarm_statement(database: "Database") -> str:
    """What the false-alarm rates rest on, and what they leave out."""
    if not (measured := database.strangers.measured):
        return _TOO_FEW
    shortest, longest = (one.frames * database.frame_seconds for one in (measured[0], measured[-1]))
    return (
        f"False alarms were measured on {measured[0].speakers} speakers whom the method did not learn from, "
        f"each left out of the candidates, in clips of {shortest:.2g} to {longest:.3g} s of vowels. They "
        "do not cover relatives, imitators, or voices and channels unlike the enrolled ones."
    )


def _usable(result: Measurement | InputError, database: "Database") -> Measurement | InputError:
    if isinstance(result, InputError):
        return result
    features = database.candidates.method.features
    if absent := [name for name in features if name not in result.frames]:
        presets = [name for name, settings in PRESETS.items() if settings == database.settings]
        again = f"Give its audio, measure it with --preset {presets[0]}" if presets else "Add them"
        return InputError(
            f"{result.source.path} has no {listing(absent, 4)}, which the speakers were enrolled with. "
            f"{again}, or enrol the speakers from tables like it."
        )
    return result.complete(features)


def _band_notes(clip: Measurement, database: "Database") -> list[str]:
    if not (clip.quality and database.high_hz):
        return []
    narrower, wider = sorted((clip.quality.high_hz, database.high_hz))
    if narrower > _TELEPHONE_HIGH_HZ or wider < _WIDEBAND_HIGH_HZ:
        return []
    return [
        f"Its band ends near {clip.quality.high_hz:.0f} Hz and the enrolled speech's near "
        f"{database.high_hz:.0f} Hz, so the ranking may be poor. First copy the wider into the other's "
        "channel, with formantstat degrade --like."
    ]


def _refusal(name: str, error: InputError) -> tuple[Any, ...]:
    return name, None, None, None, REFUSED, None, None, None, str(error)


def _ranking(
    name: str, clip: Measurement, scores: np.ndarray, database: "Database", top: int | None, allowed: float
) -> Iterator[tuple[Any, ...]]:
    order = np.argsort(-scores, kind="stable")
    tied = int(np.count_nonzero(scores == scores[order[0]]))
    leads = scores - field_score(scores[order], len(scores))
    order = order[:top]
    alarms = database.strangers.at_length(len(clip.frames))
    decision, rates, notes = UNDECIDED, np.full(len(order), np.nan), []
    if clip.origin != database.origin:
        notes.append(
            f"It was measured by {clip.origin} and the speakers by {database.origin}, so the ranking may be "
            "poor and its false alarms are unknown. Measure both in one way."
        )
    elif alarms is None:
        notes.append(_TOO_FEW)
    else:
        rates = alarms.rates(leads[order])
        if allowed < alarms.lowest_rate:
            notes.append(
                f"At this length the database cannot show a false-alarm rate under {alarms.lowest_rate:.2g}. "
                "Allow that rate, or enrol more speakers."
            )
        else:
            decision = BELOW_THRESHOLD if rates[0] <= allowed else NONE_OF_THESE
        if alarms.frames < len(clip.frames):
            seconds = alarms.frames * database.frame_seconds
            notes.append(f"The false alarms are those of shorter clips, with {seconds:.3g} s of vowels.")
    notes += _band_notes(clip, database)
    enrolled = database.marks[closest := database.candidates.speakers[order[0]]]
    if find_overlaps([*enrolled, marks(clip)], len(enrolled)):
        notes.append(f"It holds speech that {closest} was enrolled on, so the match is no test of the voice.")
    if tied > 1:
        notes.append(f"{tied} speakers share the top score, and their order means nothing.")
    for rank, (at, rate) in enumerate(zip(order, rates, strict=True), 1):
        speaker, verdict = database.candidates.speakers[at], CANDIDATE if rate <= allowed else decision
        yield name, rank, speaker, scores[at], verdict, leads[at], rate, clip.vowel_seconds, " ".join(notes)
