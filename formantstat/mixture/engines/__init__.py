"""The two engines that fit mixtures: mclust through rpy2, and the native one."""

from formantstat.mixture.engines.bridge import R_SOURCE, jobs_for, use_r_session
from formantstat.mixture.engines.choice import load_engine, resolve_engine

__all__ = ["R_SOURCE", "jobs_for", "load_engine", "resolve_engine", "use_r_session"]
