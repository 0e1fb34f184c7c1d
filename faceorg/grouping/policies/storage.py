"""Nested dataclasses of arrays and plain values, to named arrays and back."""

import dataclasses
import typing
from types import NoneType, UnionType
from typing import Any, TypeVar

import numpy as np

from faceorg.files import Arrays

Record = TypeVar("Record")


def flatten(record: Any, prefix: str = "") -> Arrays:
    """A field `b` of a field `a` becomes the array "a.b". A field that is None is left out."""
    arrays: Arrays = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if dataclasses.is_dataclass(value):
            arrays |= flatten(value, f"{prefix}{field.name}.")
        elif value is not None:
            arrays[prefix + field.name] = np.asarray(value)
    return arrays


def restore(kind: type[Record], arrays: Arrays, prefix: str = "") -> Record:
    """Raises ValueError for an array that is missing or unfit. A field with a default may be missing."""
    values, hints = {}, typing.get_type_hints(kind)
    for field in dataclasses.fields(typing.cast(Any, kind)):
        key, hint = prefix + field.name, hints[field.name]
        if isinstance(hint, UnionType) or typing.get_origin(hint) is typing.Union:
            hint = next(option for option in typing.get_args(hint) if option is not NoneType)
        if isinstance(hint, type) and dataclasses.is_dataclass(hint) and any(k.startswith(f"{key}.") for k in arrays):
            values[field.name] = restore(hint, arrays, f"{key}.")
        elif key in arrays:
            values[field.name] = _value(hint, key, arrays[key])
        elif field.default is dataclasses.MISSING:
            raise ValueError(f"'{key}' is missing")
    return kind(**values)


def _value(hint: Any, key: str, array: Any) -> Any:
    if array.dtype.kind not in ("U" if hint is str else "fiub"):
        raise ValueError(f"'{key}' holds {array.dtype}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"'{key}' has NaN or infinity")
    if hint not in (str, int, float, bool):
        return array
    if array.ndim:
        raise ValueError(f"'{key}' must be a single value")
    return hint(array.item())
