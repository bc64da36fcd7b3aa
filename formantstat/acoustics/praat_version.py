"""Which Praat does the measuring."""

from parselmouth import PRAAT_VERSION

__all__ = ["PRAAT_VERSION"]
