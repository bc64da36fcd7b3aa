from importlib import import_module


def resolve_engine(name: str) -> str:
    return "native"


def load_engine(name: str):
    return import_module("formantstat.mixture.engines.native.engine")
