"""The 2008 paper's protocol: a recording's first half is known, and its last two quarters are questioned."""

import hashlib
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from formantstat.acoustics.gathering import Input
from formantstat.acoustics.settings import Settings, preset
from formantstat.casework.corpus import Corpus, shared_features
from formantstat.casework.leakage import refuse_duplicates
from formantstat.casework.recordings import Recording
from formantstat.casework.roles import TrialSpeaker, session_order
from formantstat.casework.trials import score_trials
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.cells import column_key, listing
from formantstat.io.manifest import Entry
from formantstat.io.tables import Where
from formantstat.speakers.protocol import Options, Sample, SpeakerMethod

MOST_SECONDS, LEAST_SECONDS = 44, 4
FEWEST_SPEAKERS = 8
_BACKGROUND_SHARE = 18 / 68


@dataclass(frozen=True)
class Halves:
    """The recordings that make the background, and the speakers who are tested."""

    background: tuple[Recording, ...]
    tested: tuple[TrialSpeaker, ...]

    def samples(self) -> list[Sample]:
        """The background, as a method's `train` takes it."""
        return [Sample(one.speaker, one.session or "", one.frames) for one in self.background]

    def trials(self, method: SpeakerMethod) -> pd.DataFrame:
        """Every known half against every questioned quarter, for a method trained without the tested."""
        return score_trials(method, self.tested)


def split_halves(recordings: Sequence[Recording], seed: int = 1) -> Halves:
    """Draw 18 in every 68 speakers for the background, and cut up the others' recordings, one a speaker.

    The draw depends on the seed and the recordings' content, and not on their names or order.
    """
    if len(recordings) < FEWEST_SPEAKERS:
        raise InputError(
            f"The protocol needs at least {FEWEST_SPEAKERS} speakers with {LEAST_SECONDS} s of vowels, and "
            f"there are {len(recordings)}. Add speakers: the paper had 68."
        )
    speaker, most = Counter(one.speaker for one in recordings).most_common(1)[0]
    if most > 1:
        raise InputError(f"The protocol takes one recording a speaker, and {speaker} has {most}. Choose one.")
    drawn = sorted(recordings, key=lambda one: hashlib.sha256(f"{seed} {one.digest}".encode()).digest())
    cut = [one.cut(MOST_SECONDS) for one in drawn]
    count = round(_BACKGROUND_SHARE * len(cut))
    tested = []
    for recording in cut[count:]:
        late = recording.half(second=True)
        quarters = late.half(second=False), late.half(second=True)
        tested.append(TrialSpeaker(recording.half(second=False), quarters))
    return Halves(tuple(cut[:count]), tuple(tested))


def first_recordings(
    manifest: Input,
    method: type[SpeakerMethod],
    *,
    where: Where | None = None,
    settings: Settings | None = None,
    one_sex: bool = True,
    cache: bool = True,
    skip_bad: bool = False,
) -> tuple[list[Recording], list[str]]:
    """Each speaker's first session in one condition, measured for `method`; and notes on the rest."""
    corpus = Corpus.open(manifest, where)
    chosen, notes = _first_sessions(corpus.gathered.entries)
    entries = [corpus.gathered.entries[position] for position in chosen]
    ready = [corpus.gathered.ready[position] for position in chosen]
    corpus = replace(corpus, gathered=replace(corpus.gathered, entries=entries, ready=ready))
    results = corpus.measure(settings or preset(method.preset), {}, cache=cache)
    features = shared_features(results, method, Options())
    recordings, skipped = corpus.recordings(results, features, 0, skip_bad=skip_bad)
    refuse_duplicates(recordings)
    if short := sorted(one.name for one in recordings if one.seconds < LEAST_SECONDS):
        notes.append(f"Left out for having under {LEAST_SECONDS} s of vowels: {', '.join(short)}.")
    if one_sex and len({sex for entry in entries if (sex := _sex(entry))}) > 1:
        notes.append(
            "The speakers are of more than one sex, which makes them easier to tell apart than the paper's "
            "men. Choose one with --where."
        )
    for note in notes:
        warnings.warn(note, FormantstatWarning, stacklevel=3)
    notes += [f"Skipped: {one.reason}" for one in skipped]
    return [one for one in recordings if one.seconds >= LEAST_SECONDS], notes


def _first_sessions(entries: Sequence[Entry]) -> tuple[list[int], list[str]]:
    """The positions of each speaker's first session, in the condition that has the most speakers."""
    speakers = Counter(condition for condition, _ in {(one.condition or "", one.speaker) for one in entries})
    condition = min(speakers, key=lambda name: (-speakers[name], name))
    notes = []
    if len(speakers) > 1:
        others = listing([name or "(none)" for name in sorted(speakers) if name != condition])
        notes.append(
            f"The protocol takes one condition. It used {condition or '(none)'}, which has "
            f"{speakers[condition]} speakers, and not {others}. Choose another with --where condition=NAME."
        )
    own = defaultdict(list)
    for position, entry in enumerate(entries):
        if (entry.condition or "") == condition:
            own[entry.speaker].append(position)
    chosen = []
    for positions in own.values():
        first = min((entries[position].session for position in positions), key=session_order)
        chosen += [position for position in positions if entries[position].session == first]
    return chosen, notes


def _sex(entry: Entry) -> str | None:
    return next((value for name, value in entry.extra.items() if column_key(name) in ("sex", "gender")), None)
