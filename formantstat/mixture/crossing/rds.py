"""R's serialised vectors and lists with their attributes, which rdata's own conversion drops."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from rdata.conversion import ConverterFromPythonToR, convert_char
from rdata.parser import RObject, RObjectType, parse_data
from rdata.unparser import unparse_data

_NUMBERS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)


@dataclass(frozen=True, eq=False)
class RValue:
    """A flat array in R's order, or a list, and its attributes. `value["name"]` is R's `value[["name"]]`."""

    value: Any
    attributes: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> "RValue":
        names = self.attribute("names").value
        return self.value[names.index(name)] if names and name in names else NULL

    def attribute(self, name: str) -> "RValue":
        return self.attributes.get(name, NULL)


NULL = RValue(None)


def r_array(values: np.ndarray, *dimnames: Any, **attributes: Any) -> RValue:
    """An array with the names of each dimension, or None for one that has none."""
    names = [None if each is None else np.array(list(map(str, each))) for each in dimnames]
    shape = np.array(values.shape, dtype=np.int32)
    return RValue(values.ravel(order="F"), {"dim": shape, "dimnames": names, **attributes})


def serialise(value: RValue) -> bytes:
    """What R's `serialize` gives. Dicts are named lists, and None is NULL."""
    return unparse_data(ConverterFromPythonToR(constructor_dict={RValue: _build}).convert_to_r_data(value))


def unserialise(data: bytes) -> RValue:
    """Vectors and lists are read. Calls, functions and environments become NULL, so nothing is run."""
    with warnings.catch_warnings(action="ignore"):  # It warns of file names that it was never given.
        parsed = parse_data(data)
    return _read(parsed.object, parsed.extra.encoding or "utf-8")


def _build(value: RValue, converter: Any) -> RObject:
    content, attributes = value.value, value.attributes
    if isinstance(content, dict):
        content, attributes = list(content.values()), {"names": np.array(list(content)), **attributes}
    built = converter.convert_to_r_object(content)
    built.attributes = converter.convert_to_r_attributes(attributes)
    built.info.attributes, built.info.object = True, "class" in attributes
    return built


def _read(item: RObject, encoding: str) -> RValue:
    value: Any
    if item.info.type in _NUMBERS:
        value = np.ma.filled(item.value.astype(float), np.nan)
    elif item.info.type == RObjectType.STR:
        value = [convert_char(each, default_encoding=encoding) for each in item.value]
    elif item.info.type == RObjectType.VEC:
        value = [_read(each, encoding) for each in item.value]
    else:
        return NULL
    attributes, link = {}, item.attributes
    while link is not None and link.tag is not None:
        symbol = link.tag.referenced_object or link.tag
        attributes[symbol.value.value.decode()] = _read(link.value[0], encoding)
        link = link.value[1]
    return RValue(value, attributes)
