"""The two engines that fit mixtures: mclust through rpy2, and the native one."""

from formantstat.mixture.engines.choice import load_engine, resolve_engine

__all__ = ["load_engine", "resolve_engine"]
