"""Audio to formant frames."""
