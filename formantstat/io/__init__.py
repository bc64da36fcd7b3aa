"""Audio, manifests, formant tables and TextGrids: bytes to checked data."""
