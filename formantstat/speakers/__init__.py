"""Frames to scores: a file per method, behind one small protocol."""
