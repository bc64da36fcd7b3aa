"""The bundled example data: real speakers' formant frames, synthesised audio, and mclust's data sets."""

from formantstat.datasets.librispeech import CREDIT, librispeech
from formantstat.datasets.mclust_data import MCLUST_EXAMPLES, mclust_example
from formantstat.datasets.synthetic import write_example

__all__ = ["CREDIT", "MCLUST_EXAMPLES", "librispeech", "mclust_example", "write_example"]
