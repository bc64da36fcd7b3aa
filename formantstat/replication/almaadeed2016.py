"""Almaadeed, Aggoun and Amira (2016): speaker identification from vowel formants."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from formantstat.acoustics.gathering import Input
from formantstat.acoustics.measuring import assess_sources
from formantstat.acoustics.quality import Quality
from formantstat.acoustics.settings import Settings, preset
from formantstat.casework.corpus import Corpus
from formantstat.casework.identification import CAUTION
from formantstat.errors import InputError
from formantstat.io.tables import Where
from formantstat.mixture.diagnostics import NarrowComponentWarning
from formantstat.mixture.engines import resolve_engine
from formantstat.replication import almaadeed_protocol as protocol
from formantstat.replication import almaadeed_published as published
from formantstat.replication import almaadeed_studies as study
from formantstat.replication.almaadeed_protocol import CLIP_SECONDS, Outcome, Speaker, Trainer
from formantstat.replication.almaadeed_published import GMM, GMM_UBM, NETWORK, SCHEME
from formantstat.replication.almaadeed_rivals import ENVELOPE_CEPSTRA, Rivals, enrolling, envelope_formants
from formantstat.replication.almaadeed_studies import Claim
from formantstat.replication.experiment import Experiment, Section, Table
from formantstat.replication.halves import first_recordings
from formantstat.speakers.almaadeed2016 import Almaadeed2016
from formantstat.speakers.clips import Clips
from formantstat.speakers.protocol import Options
from formantstat.speakers.vowel_filter import FILTERED

OURS, FROM_MFCC, LEAST_DISTANCE = "clips (our default)", f"{SCHEME}, MFCC formants", "least distance"
_MATCHED = (("F1", "F2"), ("F1", "F2", "F3"), ("F1", "F3"), ("F2", "F3"))
_WIDEBAND_HZ = 5000
_FILES_SAMPLED = 5
_PERCENTS = {
    "accuracy": "Accuracy",
    "accuracy_low": "95% from",
    "accuracy_high": "to",
    "published_accuracy": "Published (YOHO)",
    "published_low": "Lowest published",
    "published_high": "Highest published",
    "development_accuracy": "Development accuracy",
    "frames_passed": "Frames passed",
    "false_accepts": "False accepts",
    "false_rejects": "False rejects",
    "eer": "EER",
}
_SECONDS = {
    "training_seconds": "Training (s)",
    "published_training_seconds": "Published training",
    "clip_seconds": "A clip (s)",
    "published_clip_seconds": "Published identification",
}
_PLAIN = "method seconds speakers components formants data filter unit used claim here held"


def replicate_almaadeed2016(
    manifest: Input,
    *,
    where: Where | None = None,
    engine: str = "native",
    seed: int = 1,
    studies: bool = True,
    cache: bool = True,
    skip_bad: bool = False,
) -> Experiment:
    """Run the paper's experiments on a manifest, a folder, or a table of frames with a `speaker` column.

    `studies` adds those that train the methods many times: the numbers of speakers, components and formants,
    and the readings of the paper. `seed` draws the development speakers, and seeds the fits.
    """
    options = Options.checked(None, None, True, resolve_engine(engine), seed)
    read = partial(first_recordings, manifest, one_sex=False, cache=cache, skip_bad=skip_bad)
    recordings, notes = read(Clips, where=where)
    development, tested, left_out = protocol.split_speakers(recordings, options.seed)
    if not all("F3" in one.frames.dropna(axis=1) for one in recordings):
        raise InputError("The tables lack F3, which the paper needs. Give the audio, or tables that have it.")
    first = recordings[0].parts[0]

    with warnings.catch_warnings():
        # Hundreds of small fits are bound to have a few.
        warnings.simplefilter("ignore", NarrowComponentWarning)
        rivals = Rivals.of(development, options)
        trainers: dict[str, Trainer] = {
            SCHEME: enrolling(rivals.paper),
            NETWORK: rivals.network,
            GMM: rivals.gmm(published.BEST_COMPONENTS),
            GMM_UBM: rivals.gmm_ubm(published.BEST_COMPONENTS),
            OURS: rivals.our_default,
        }
        lengths = list(published.ACCURACY_BY_SECONDS)
        outcomes = {name: protocol.run(trainer, tested, lengths) for name, trainer in trainers.items()}
        main = {name: own[CLIP_SECONDS] for name, own in outcomes.items()}
        found = [study.by_length(outcomes), study.roc(main), study.times(main)]
        if studies:
            rates = [study.error_rates(development, tested, recordings[0].condition or "all")]
            why_not = ["Five formants were not tested: there is no audio with speech above 5 kHz."]
            if rates[0]["formants"].max() == 5:
                why_not = []
            elif (wide := _wideband_rows(manifest, where, cache)) is not None:
                others, why_not = read(Almaadeed2016, where=wide, settings=preset("wideband"))
                wide_development, wide_tested, unused = protocol.split_speakers(others, options.seed)
                data = f"{others[0].condition or 'all'}, to 5.5 kHz"
                rates.append(study.error_rates(wide_development, wide_tested, data))
                why_not += unused
            found += [
                study.by_speakers(trainers, tested, main),
                study.by_formants(pd.concat(rates, ignore_index=True), why_not),
                study.by_components(rivals, tested, main),
                study.by_reading(development, tested),
            ]
    simpler = {"match " + "+".join(formants): rivals.matching(formants) for formants in _MATCHED}
    simpler[LEAST_DISTANCE] = rivals.least_distance
    simple = {name: protocol.outcome(trainer, tested) for name, trainer in simpler.items()}
    mfcc = _from_envelope(development, tested, first.settings, options)
    if not mfcc:
        notes.append("Formants from the MFCC envelope were left out: they need audio, and these are tables.")

    compared = {SCHEME: main[SCHEME], **mfcc, **simple, **main}
    rows = [
        {"method": name, "accuracy": one.accuracy}
        | dict(zip(("accuracy_low", "accuracy_high"), one.interval(options.seed), strict=True))
        | published.beside(published.ACCURACY.get(name))
        for name, one in compared.items()
    ]
    size = rivals.paper.enrol([tested[0].enrolment]).nbytes
    claims = _main_claims(compared, simple, size, options.seed) + [claim for _, own in found for claim in own]
    return Experiment(
        title="Replication of Almaadeed, Aggoun and Amira (2016)",
        text="\n\n".join([*_introduction(development, tested, main[OURS]), *notes, *left_out]),
        results=pd.DataFrame(rows),
        sections=[Section("The paper's claims", [_verdicts(claims)]), *(section for section, _ in found)],
        settings={
            "Engine": options.engine,
            "Seed": options.seed,
            "Development speakers": ", ".join(sorted(one.name for one in development)),
            "Median thresholds for F1 to F3 (Hz)": ", ".join(
                f"{hertz:.0f}" for hertz in np.median(rivals.paper.thresholds, axis=0)
            ),
            "Frames measured by": first.origin,
        },
        inputs=[Path(manifest).absolute()] if isinstance(manifest, str | Path) else [],
        labels={name: name.capitalize() for name in _PLAIN.split()} | _PERCENTS | _SECONDS | {"auc": "Area"},
        formats=dict.fromkeys(_PERCENTS, ".1%") | dict.fromkeys(_SECONDS, ".3g") | {"auc": ".3f"},
    )


def _wideband_rows(manifest: Input, where: Where | None, cache: bool) -> Where | None:
    """The rows of the condition with the most speakers, among those whose audio can show a fifth formant."""
    corpus = Corpus.open(manifest, where)
    if not corpus.has_audio:
        return None
    speakers = {}
    for condition in sorted(corpus.conditions, key=str):
        entries = corpus.within([condition]).gathered.entries
        sampled = assess_sources([entry.source for entry in entries[:_FILES_SAMPLED]], cache=cache)
        tops = [min(one.high_hz * 1.25, one.rate / 2) for one in sampled if isinstance(one, Quality)]
        count = len({entry.speaker for entry in entries})
        if tops and np.median(tops) > _WIDEBAND_HZ and count >= protocol.FEWEST_SPEAKERS:
            speakers[condition] = count
    if not speakers:
        return None
    chosen = (
        {"condition": max(speakers, key=speakers.__getitem__) or ""} if len(corpus.conditions) > 1 else {}
    )
    return {**(where or {}), **chosen}


def _from_envelope(
    development: Sequence[Speaker], tested: Sequence[Speaker], settings: Settings | None, options: Options
) -> dict[str, Outcome]:
    """The paper's scheme on formants from the same frames' cepstra, if they have them."""
    if settings is None or not all(ENVELOPE_CEPSTRA[-1] in one.frames for one in (*development, *tested)):
        return {}
    measure = partial(envelope_formants, rate=settings.rate)
    development, tested = ([one.remeasured(measure) for one in group] for group in (development, tested))
    return {FROM_MFCC: protocol.outcome(enrolling(Rivals.of(development, options).paper), tested)}


def _main_claims(outcomes: Mapping[str, Outcome], simple: Iterable[str], size: int, seed: int) -> list[Claim]:
    accuracy = {name: one.accuracy for name, one in outcomes.items()}

    def beats(claim: str, first: str, second: str) -> Claim:
        if second not in outcomes:
            return Claim(claim, "It needs audio", study.UNTESTED)
        here = f"{accuracy[first]:.1%} against {accuracy[second]:.1%}"
        return Claim(claim, here, study.leads(outcomes[first], outcomes[second], seed))

    best = max(simple, key=accuracy.__getitem__)
    reached = accuracy[SCHEME] >= min(published.ACCURACY[SCHEME])
    return [
        Claim("It identifies 92 to 97% of 3 s clips", f"{accuracy[SCHEME]:.1%}", reached),
        beats("It beats GMM-UBM", SCHEME, GMM_UBM),
        beats("It beats the network", SCHEME, NETWORK),
        beats(f"It beats the five simpler strategies (the best is {best})", SCHEME, best),
        beats("LPC formants do better than the MFCC envelope's", SCHEME, FROM_MFCC),
        beats("GMM-UBM beats GMM", GMM_UBM, GMM),
        Claim("A speaker takes under 100 bytes", f"{size} bytes", size < 100),
    ]


def _verdicts(claims: Sequence[Claim]) -> Table:
    rows = [
        (one.claim, one.here, one.held if isinstance(one.held, str) else "yes" if one.held else "no")
        for one in claims
    ]
    caption = (
        "Each claim is about the paper's scheme unless it names another. Two accuracies are too close to "
        "tell if the 95% interval of their difference holds zero."
    )
    return Table("claims", caption, pd.DataFrame(rows, columns=["claim", "here", "held"]))


def _introduction(development: Sequence[Speaker], tested: Sequence[Speaker], ours: Outcome) -> list[str]:
    enrolled = np.median([one.enrolment_seconds for one in tested])
    short = int(np.isnan(ours.scores[0]).sum())
    return [
        "The paper sorts frames into 11 English vowels by their first three formants, and stores each "
        "speaker's means. A frame of a clip gives a speaker +1 if all three formants match, and -1 if not. "
        "Its corpora (YOHO, NIST and two sets of TI digits) are licensed, and these are other data: a gap "
        "from the published figures may come from the data, or from what the paper leaves unsaid.",
        f"Here {len(development)} development speakers set the thresholds, and {len(tested)} others are "
        f"tested. Each is enrolled on the start of one recording (a median of {enrolled:.0f} s), and "
        f"identified among all from {len(ours.owners):,} clips of {CLIP_SECONDS} s in the rest. A clip with "
        f"too few frames counts as wrong ({short or 'none'} here), and a tie earns a guess's share. The "
        "intervals come from resampling the speakers. The network, the UBM and our default learn from the "
        "enrolment speech, and never from a clip.",
        f'The strategy "match {"+".join(FILTERED)}" counts matches and has no penalty. It must rank as the '
        "paper's scheme does, since the sum of +1 and -1 is twice the matches less the number of frames. Our "
        "default also reads F4, bandwidths, F0 and cepstra, where the data has them.",
        "These figures are optimistic: a speaker's enrolment and clips share a day, a microphone and a line. "
        + CAUTION,
    ]
