"""Forensic voice comparison from formants: from audio to a validated likelihood ratio and a report."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Public name -> the module that defines it. Nothing is imported until it is used.
_EXPORTS = {
    "FormantstatError": "errors",
    "train": "casework.training",
    "load": "casework.storage",
    "enrol": "casework.enrolment",
    "identify": "casework.identification",
    "Database": "casework.database",
    "rerun": "casework.rerun",
    "System": "casework.system",
    "Source": "io.source",
    "measure": "acoustics.gathering",
    "as_measurement": "acoustics.tabled",
    "inspect": "acoustics.inspection",
    "degrade": "acoustics.degrading",
    "mclust": "mixture.clustering",
    "mclust_bic": "mixture.clustering",
    "mclust_icl": "mixture.clustering",
    "density_mclust": "mixture.clustering",
    "Control": "mixture.options",
    "Prior": "mixture.options",
    "Mixture": "mixture.gaussian",
    "mclust_da": "mixture.discriminant",
    "mclust_bootstrap": "mixture.standard_errors",
    "mclust_bootstrap_lrt": "mixture.component_test",
    "hc": "mixture.hierarchy",
    "me": "mixture.steps",
    "mstep": "mixture.steps",
    "estep": "mixture.steps",
    "dens": "mixture.steps",
    "sim": "mixture.simulation",
    "from_r": "mixture.crossing.intake",
    "to_r": "mixture.crossing.export",
    "Calibration": "evidence.calibration",
    "VerbalScale": "evidence.verbal",
    "bootstrap": "evidence.resampling",
    "calibrate": "evidence.validation",
    "cllr": "evidence.metrics",
    "cllr_cal": "evidence.metrics",
    "cllr_min": "evidence.metrics",
    "cross_validate": "evidence.validation",
    "ece": "evidence.metrics",
    "eer": "evidence.metrics",
    "elub": "evidence.bounds",
    "evaluate": "evidence.validation",
    "join_scores": "evidence.fusion",
    "misleading_rates": "evidence.metrics",
    "pav_log10_lrs": "evidence.pav",
    "replicate_mclust": "replication.mclust_results",
    "replicate_almaadeed2016": "replication.almaadeed2016",
    "replicate_becker2008": "replication.becker2008",
    "workers": "parallel",
}
_SUBPACKAGES = ("acoustics", "datasets", "errors", "evidence", "io", "mixture", "reporting", "speakers")

__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _EXPORTS:
        return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
