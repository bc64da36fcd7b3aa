"""mclust's start, EM and failure rules in numpy and numba."""
