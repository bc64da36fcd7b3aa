"""A ready-made mixture as a system's UBM: which features and scale it has, and whose frames it has seen."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from formantstat.casework.recordings import Recording
from formantstat.casework.roles import (
    MIN_TRIAL_SPEAKERS,
    TrialSpeaker,
    choose_calibration_speakers,
    pair_sessions,
)
from formantstat.casework.setup import Setup
from formantstat.errors import FormantstatWarning, InputError
from formantstat.mixture.results import MclustFit
from formantstat.speakers.features import IN_HERTZ, feature_matrix
from formantstat.speakers.protocol import Options

_SCALES = {"becker2008": "hertz"} | dict.fromkeys(("supervector", "map"), "natural logarithms of hertz")
# No formant or bandwidth is this low in hertz, and none is this high as a logarithm.
_LEAST_HERTZ = 15
_MOST_DEVIATIONS, _MOST_SPREAD_RATIO = 3, 5


@dataclass(frozen=True, eq=False)
class GivenUbm:
    fit: MclustFit
    features: tuple[str, ...]
    in_hertz: np.ndarray
    """Which of the features are frequencies or bandwidths."""

    @classmethod
    def read(cls, ubm: Any, options: Options) -> Self:
        """From a fit, an .rds file or an rpy2 object. `options.features` may rename its columns, in order."""
        if not isinstance(ubm, MclustFit):
            from formantstat.mixture.crossing.intake import from_r

            ubm = from_r(ubm)
        features = tuple(ubm.columns)
        if options.features and set(options.features) != set(features):
            if len(options.features) != ubm.d or set(options.features) & set(features):
                raise InputError(f"The UBM's features are {', '.join(features)}. Leave out features.")
            features = options.features
        if options.components not in (None, ubm.G):
            raise InputError(f"The UBM has {ubm.G} components. Leave out components.")
        if "F0" in features and not options.f0:
            raise InputError("The UBM describes F0, which was ruled out. Fit it without F0, or allow F0.")
        return cls(ubm, features, np.array([bool(IN_HERTZ.fullmatch(name)) for name in features]))

    @property
    def logs(self) -> bool:
        return bool((self.fit.pro @ self.fit.mean < _LEAST_HERTZ)[self.in_hertz].all())

    def choose_method(self, asked: str | None) -> str:
        """The method that works on its scale."""
        suited = "supervector" if self.logs else "becker2008"
        if asked and asked not in _SCALES:
            raise InputError(f"The method {asked} cannot take a UBM. Leave it out, or choose {suited}.")
        if asked and _SCALES[asked] != _SCALES[suited] and self.in_hertz.any():
            raise InputError(
                f"The method {asked} works on {_SCALES[asked]}, and the UBM seems to be fitted to "
                f"{_SCALES[suited]}. Choose {suited}, or fit the UBM to {_SCALES[asked]}."
            )
        return asked or suited

    def require_columns(self, tables: Sequence[pd.DataFrame]) -> None:
        """Stop if no recording has its features."""
        present = {str(name) for table in tables for name in table}
        if tables and (absent := [name for name in self.features if name not in present]):
            raise InputError(
                f"The UBM's columns {', '.join(absent)} are not among the recordings'. "
                "Say what its columns are, in order, with features (as in F1,F2,F3)."
            )

    def assign(
        self, recordings: Sequence[Recording], setup: Setup, options: Options
    ) -> tuple[list[TrialSpeaker], Options]:
        """The trials' speakers, none of whom the UBM has seen, and the options that put it to use."""
        self._check_scale(recordings)
        seen = self._speakers_seen(recordings)
        unseen = [one for one in pair_sessions(recordings, setup) if one.known.speaker not in seen]
        if len(unseen) >= MIN_TRIAL_SPEAKERS:
            speakers = choose_calibration_speakers(recordings, setup, options.seed, barred=seen)
            return speakers, replace(options, ubm=self.fit.mixture)
        speakers = choose_calibration_speakers(recordings, setup, options.seed)
        warnings.warn(
            f"The UBM was fitted to frames of {len(seen)} of these speakers, which leaves too few for trials "
            f"that it has not seen. A UBM with its features and {self.fit.G} components was therefore fitted "
            "to the background speakers alone. To use yours as it is, fit it to other speakers.",
            FormantstatWarning,
            stacklevel=3,
        )
        return speakers, replace(options, components=self.fit.G)

    def _check_scale(self, recordings: Sequence[Recording]) -> None:
        rows = np.vstack([self._rows(one, self.logs) for one in recordings])
        ours, spread = rows.mean(axis=0), rows.std(axis=0)
        theirs, their_spread = self.fit.data.mean().to_numpy(), self.fit.data.std().to_numpy()
        far = np.abs(theirs - ours) > _MOST_DEVIATIONS * spread
        far |= np.maximum(spread, their_spread) > _MOST_SPREAD_RATIO * np.minimum(spread, their_spread)
        if far.any():
            at = int(far.argmax())
            name = f"log {self.features[at]}" if self.logs and self.in_hertz[at] else self.features[at]
            raise InputError(
                f"The UBM is on another scale than the recordings: its {self.features[at]} has mean "
                f"{theirs[at]:.4g} and deviation {their_spread[at]:.3g}, and their {name} has {ours[at]:.4g} "
                f"and {spread[at]:.3g}. Fit it to frames in hertz, or to their natural logarithms."
            )

    def _speakers_seen(self, recordings: Sequence[Recording]) -> set[str]:
        """Those with more frames among its data than chance gives, which is found by moving the data 1 Hz."""
        data = self.fit.data.to_numpy(copy=True)
        np.exp(data, out=data, where=self.in_hertz & self.logs)
        fitted, moved = (set(_keys(rows)) for rows in (data, data + 1))
        found: Counter[str] = Counter()
        chance: Counter[str] = Counter()
        for recording in recordings:
            keys = set(_keys(self._rows(recording, logs=False)))
            found[recording.speaker] += len(keys & fitted)
            chance[recording.speaker] += len(keys & moved)
        return {name for name in found if found[name] > chance[name] + 4 * np.sqrt(2 * chance[name] + 1)}

    def _rows(self, recording: Recording, logs: bool) -> np.ndarray:
        return feature_matrix(recording.frames, self.features, logs=logs, least=0)


def _keys(rows: np.ndarray) -> list[int]:
    return pd.util.hash_pandas_object(pd.DataFrame(rows.round(1)), index=False).tolist()
