"""Fits to mclust's own objects and back. Both ways go through R's serialisation, so neither needs R."""
