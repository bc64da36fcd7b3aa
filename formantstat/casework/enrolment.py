"""`enrol`: from speakers' recordings to a database in which clips can be identified."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import pandas as pd

from formantstat.acoustics import settings as presets
from formantstat.acoustics.gathering import Input
from formantstat.acoustics.settings import Settings
from formantstat.casework.background import as_samples, copy_recordings
from formantstat.casework.candidates import Candidates
from formantstat.casework.corpus import Corpus, shared_features
from formantstat.casework.database import Database, by_speaker, marks_by_speaker, require_origin
from formantstat.casework.recordings import Recording
from formantstat.casework.strangers import FEWEST_STRANGERS, MOST_STRANGERS, Strangers
from formantstat.errors import InputError
from formantstat.io.tables import Where
from formantstat.mixture.engines import resolve_engine
from formantstat.speakers.methods import IDENTIFICATION_METHOD, method_class
from formantstat.speakers.protocol import Options
from formantstat.speakers.vowel_filter import VowelTable

# More speakers than this teach a method little more, and the cap keeps enrolling linear in the speakers.
_MOST_TEACHERS = 300


def enrol(
    manifest: Input,
    *,
    where: Where | None = None,
    method: str = IDENTIFICATION_METHOD,
    background: Input | None = None,
    features: str | Sequence[str] | None = None,
    components: int | None = None,
    vowels: str | Path | pd.DataFrame | None = None,
    preset: str | Settings | None = None,
    formant_set: str | None = None,
    engine: str = "native",
    seed: int = 1,
    cache: bool = True,
    skip_bad: bool = False,
) -> Database:
    """Enrol the speakers of a manifest, a folder, or a table or DataFrame of frames. About 30 s each will do.

    Half of the speakers teach the method what voices are like. The others stand in for people who are not
    enrolled, and measure the false alarms. That needs ten speakers in all, and `background` can supply more
    who are not candidates. `vowels` is a table of another language's vowels for the method almaadeed2016.
    """
    kind = method_class(method)
    options = Options.checked(features, components, True, resolve_engine(engine), seed)
    if vowels is not None:
        if method != "almaadeed2016":
            raise InputError(
                "Only the method almaadeed2016 reads a vowel table. Choose it, or leave vowels out."
            )
        options = replace(options, vowels=VowelTable.read(vowels))
    settings = preset if isinstance(preset, Settings) else presets.preset(preset or kind.preset)
    corpora = [Corpus.open(manifest, where, formant_set)]
    if background is not None:
        corpora.append(Corpus.open(background, None, formant_set))
    results = [corpus.measure(settings, {}, cache=cache) for corpus in corpora]
    columns = shared_features([one for own in results for one in own], kind, options)
    enrolled, *others = (
        by_speaker(corpus, own, columns, kind.min_frames, skip_bad=skip_bad)
        for corpus, own in zip(corpora, results, strict=True)
    )
    if len(enrolled) < 2 and background is None:
        raise InputError(
            f"{corpora[0].name} has one speaker, and a ranking needs more. Add speakers or a --background, "
            "or weigh one suspect against a recording with `formantstat compare`."
        )
    first = enrolled[0].parts[0]
    for own in others:
        require_origin(own, first.origin)
    everyone = {one.speaker: one for own in (*others, enrolled) for one in own}
    strangers, teachers = _draw_roles(list(everyone.values()), options.seed)

    audio = teachers if all(corpus.has_audio for corpus in corpora) else []
    copies = copy_recordings(audio, kind.copies, first.settings, {}, seed=options.seed, cache=cache)
    copies = [one for one in copies if len(one.frames) >= kind.min_frames]
    unused = [name for name in kind.usual_features if name not in columns]
    candidates = Candidates.of(kind.train(as_samples([*teachers, *copies], unused), options), enrolled)
    edges = [quality.high_hz for one in enrolled for quality in one.qualities]
    return Database(
        candidates,
        Strangers.of(strangers, candidates),
        marks_by_speaker(enrolled),
        teachers=tuple(sorted(one.speaker for one in teachers)),
        settings=first.settings,
        origin=first.origin,
        frame_seconds=enrolled[0].seconds / len(enrolled[0].frames),
        high_hz=median(edges) if edges else None,
        inputs=[file for corpus in corpora for file in corpus.gathered.files],
    )


def _draw_roles(everyone: Sequence[Recording], seed: int) -> tuple[list[Recording], list[Recording]]:
    """The strangers and the teachers, drawn by the recordings' content and not by their names or order."""
    drawn = sorted(everyone, key=lambda one: hashlib.sha256(f"{seed} {one.digest}".encode()).digest())
    count = min(len(drawn) // 2, MOST_STRANGERS) if len(drawn) >= 2 * FEWEST_STRANGERS else 0
    return drawn[:count], drawn[count : count + _MOST_TEACHERS]
