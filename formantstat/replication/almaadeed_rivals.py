"""The systems that the 2016 paper compares, each as a function from enrolment frames to a scorer."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from formantstat.acoustics.cepstra import MEL_FILTERS, mel_edges
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.scoring import mean_log_densities
from formantstat.replication.almaadeed_protocol import Scorer, Speaker, Trainer
from formantstat.speakers.adaptation import adapt
from formantstat.speakers.almaadeed2016 import Almaadeed2016, Reading
from formantstat.speakers.clips import Clips, fit_at_most
from formantstat.speakers.protocol import Options, Sample, SpeakerMethod
from formantstat.speakers.vowel_filter import FILTERED, VowelTable

ENVELOPE_CEPSTRA = [f"C{number}" for number in range(1, 14)]
_ENVELOPE_POINTS = 256
_MOST_POOLED_ROWS = 20_000
_ROWS_A_COMPONENT = 10
_HIDDEN_UNITS, _EPOCHS, _NETWORK_ROWS_A_SPEAKER = 64, 40, 400


def enrolling(method: SpeakerMethod) -> Trainer:
    """For a method that has nothing more to learn, training is only making the templates."""
    return lambda enrolments: partial(method.score, method.enrol(enrolments))


def scheme(development: Sequence[Speaker], reading: Reading, features: tuple[str, ...]) -> Almaadeed2016:
    """The paper's method, with thresholds from the development speakers."""
    frames = [one.frames for one in development]
    return Almaadeed2016.untuned(frames, features, VowelTable.english(), reading).tuned(frames)


@dataclass(frozen=True, eq=False)
class Rivals:
    """All but `our_default` read the F1 to F3 that pass the `paper` method's vowel filter."""

    paper: Almaadeed2016
    development: Sequence[Speaker]
    options: Options

    @classmethod
    def of(cls, development: Sequence[Speaker], options: Options) -> Self:
        return cls(scheme(development, Reading(), FILTERED), development, options)

    def matching(self, formants: Sequence[str]) -> Trainer:
        """Count the frames that match on these formants, with thresholds of their own and no penalty."""
        frames = [one.frames for one in self.development]
        plain = Almaadeed2016.untuned(frames, FILTERED, self.paper.vowels, self.paper.reading)
        thresholds = np.where(np.isin(FILTERED, formants), plain.thresholds, np.inf)
        votes = enrolling(replace(plain, thresholds=thresholds).tuned(frames))

        def train(enrolments: Sequence[pd.DataFrame]) -> Scorer:
            score = votes(enrolments)
            return lambda clips: (score(clips) + 1) / 2

        return train

    def least_distance(self, enrolments: Sequence[pd.DataFrame]) -> Scorer:
        """The distance in Hz from each vowel's mean in the clip to the speaker's, averaged over frames."""
        table = self.paper.vowels.mean
        stored = self.paper.enrol(enrolments).reshape(-1, *table.shape)
        stored = np.where(stored > 0, stored, table)

        def score(clip: pd.DataFrame) -> np.ndarray:
            counts = np.bincount(self.paper.filtered(clip)[0], minlength=len(table))
            means = self.paper.enrol([clip]).reshape(table.shape)
            return -np.linalg.norm(stored - means, axis=2) @ counts / (counts.sum() or np.nan)

        return lambda clips: np.column_stack([score(clip) for clip in clips])

    def gmm(self, components: int) -> Trainer:
        """A full-covariance mixture fitted to each speaker alone."""

        def train(enrolments: Sequence[pd.DataFrame]) -> Scorer:
            mixtures = [self._fit(rows, components) for rows in self._enrolled_rows(enrolments)]
            return self._scorer(len(mixtures), partial(mean_log_densities, mixtures))

        return train

    def gmm_ubm(self, components: int) -> Trainer:
        """One mixture of all the enrolment speech, adapted to each speaker."""

        def train(enrolments: Sequence[pd.DataFrame]) -> Scorer:
            enrolled = self._enrolled_rows(enrolments)
            ubm = self._fit(_thinned(np.vstack(enrolled), _MOST_POOLED_ROWS), components)
            mixtures = [ubm, *(adapt(ubm, rows) for rows in enrolled)]

            def ratios(clips: list[np.ndarray]) -> np.ndarray:
                densities = mean_log_densities(mixtures, clips)
                return densities[1:] - densities[0]

            return self._scorer(len(enrolled), ratios)

        return train

    def network(self, enrolments: Sequence[pd.DataFrame]) -> Scorer:
        """A back-propagation network from one frame to the speakers. A clip sums its frames' log outputs."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        enrolled = [_thinned(rows, _NETWORK_ROWS_A_SPEAKER) for rows in self._enrolled_rows(enrolments)]
        sizes = np.array([len(rows) for rows in enrolled])
        layers = MLPClassifier(
            (_HIDDEN_UNITS,), learning_rate_init=0.005, max_iter=_EPOCHS, random_state=self.options.seed
        )
        network = make_pipeline(StandardScaler(), layers)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(np.vstack(enrolled).astype(np.float32), np.repeat(np.arange(len(sizes)), sizes))

        def outputs(clips: list[np.ndarray]) -> np.ndarray:
            means = [np.log(network.predict_proba(rows) + 1e-30).mean(axis=0) for rows in clips]
            return (np.array(means) - np.log(sizes / sizes.sum())).T

        return self._scorer(len(enrolled), outputs)

    def our_default(self, enrolments: Sequence[pd.DataFrame]) -> Scorer:
        """The default of `enrol`, which learns from the enrolment speech."""
        whole = [frames.dropna(axis=1) for frames in enrolments]
        samples = [Sample(str(number), "", frames) for number, frames in enumerate(whole)]
        return enrolling(Clips.train(samples, self.options))(enrolments)

    def _enrolled_rows(self, enrolments: Sequence[pd.DataFrame]) -> list[np.ndarray]:
        """A speaker whom the filter all but silences keeps every frame, since a model needs some."""
        passed = [self.paper.filtered(frames)[1] for frames in enrolments]
        return [
            rows if len(rows) >= _ROWS_A_COMPONENT else frames[list(FILTERED)].to_numpy(float)
            for rows, frames in zip(passed, enrolments, strict=True)
        ]

    def _fit(self, rows: np.ndarray, components: int) -> Mixture:
        affordable = max(1, min(components, len(rows) // _ROWS_A_COMPONENT))
        return fit_at_most(rows, affordable, self.options)

    def _scorer(self, speakers: int, score_rows: Callable[[list[np.ndarray]], np.ndarray]) -> Scorer:
        def score(clips: Sequence[pd.DataFrame]) -> np.ndarray:
            passed = [self.paper.filtered(clip)[1] for clip in clips]
            scores = np.full((speakers, len(clips)), np.nan)
            if usable := [at for at, rows in enumerate(passed) if len(rows)]:
                scores[:, usable] = score_rows([passed[at] for at in usable])
            return scores

        return score


def envelope_formants(frames: pd.DataFrame, rate: int) -> pd.DataFrame:
    """F1 to F3 as the three highest peaks of the spectrum that 13 mel cepstra describe; NaN with fewer."""
    filters = np.linspace(0, MEL_FILTERS - 1, _ENVELOPE_POINTS)
    hertz = np.interp(filters, np.arange(MEL_FILTERS), mel_edges(rate)[1:-1])
    cosines = np.cos(np.outer(np.arange(1, len(ENVELOPE_CEPSTRA) + 1), filters + 0.5) * np.pi / MEL_FILTERS)
    levels = frames[ENVELOPE_CEPSTRA].to_numpy() @ cosines
    rising = np.diff(levels) > 0
    # The lowest peaks in frequency would include ripples between the formants.
    heights = np.where(rising[:, :-1] & ~rising[:, 1:], levels[:, 1:-1], -np.inf)
    peaks = np.sort(np.argpartition(heights, -len(FILTERED))[:, -len(FILTERED) :])
    found = np.where(np.isfinite(np.take_along_axis(heights, peaks, axis=1)), hertz[1 + peaks], np.nan)
    return pd.DataFrame(found, index=frames.index, columns=list(FILTERED))


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
