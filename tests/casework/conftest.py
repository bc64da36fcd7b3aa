import numpy as np
import pandas as pd
import pytest
import soundfile

import formantstat as fs
from formantstat.acoustics.channel import Channel, degrade
from formantstat.io.audio import write_wav

TYPICAL_HZ = {"F0": 115, "F1": 500, "F2": 1500, "F3": 2500, "B1": 80, "B2": 110, "B3": 160}


def simulated_frames(speaker, session=1, frames=300, spread=0.05, **scale):
    """Log-normal frames about a speaker's own means. `scale` multiplies columns."""
    own = np.random.default_rng([7, speaker]).normal(0, spread, len(TYPICAL_HZ))
    random = np.random.default_rng([7, speaker, session])
    noise = random.normal(0, 0.008, len(own)) + random.normal(0, 0.08, (frames, len(own)))
    table = pd.DataFrame(list(TYPICAL_HZ.values()) * np.exp(own + noise), columns=list(TYPICAL_HZ))
    return table.assign(
        time=np.arange(frames) / 100, **{name: table[name] * by for name, by in scale.items()}
    )


def simulated_corpus(single=range(8), double=range(8, 24), **options):
    sessions = [(one, 1) for one in single] + [(one, session) for one in double for session in (1, 2)]
    parts = [
        simulated_frames(*key, **options).assign(speaker=f"s{key[0]}", session=str(key[1]))
        for key in sessions
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="session")
def frames_of():
    return simulated_frames


@pytest.fixture(scope="session")
def corpus_of():
    return simulated_corpus


@pytest.fixture(scope="session")
def quick_train():
    return lambda frames, **options: fs.train(
        frames, **{"method": "map", "components": 2, "engine": "native"} | options
    )


@pytest.fixture(scope="session")
def table_system(quick_train):
    return quick_train(simulated_corpus())


@pytest.fixture(scope="session")
def audio_system(example, tmp_path_factory):
    system = fs.train(example / "reference.csv", engine="native", population="Synthetic voices")
    system.save(tmp_path_factory.mktemp("system") / "system.fstat")
    return system


@pytest.fixture
def telephone(tmp_path):
    """Copies a recording into a narrow band."""

    def copy(path):
        samples, rate = soundfile.read(path)
        write_wav(tmp_path / path.name, degrade([samples], rate, Channel(band=(500, 3000))), rate)
        return tmp_path / path.name

    return copy
