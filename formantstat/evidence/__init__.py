"""Calibration, bounds, fusion and metrics on plain scores, knowing nothing of speech."""
