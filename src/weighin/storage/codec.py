"""Trees of frozen records, to JSON and plain arrays and back.

A file never names code to run. Reading starts from a record class that the caller chooses and follows its
type annotations, so the records that they reach are the only ones that can be built, and every value is
checked against its declared type. Class and field names are therefore part of the saved format.
"""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from weighin.arrays import Flags, Floats, Ints
from weighin.errors import InputError
from weighin.model.model import Model, Predictor

Record = TypeVar("Record")
Arrays = dict[str, NDArray[Any]]

_ARRAY_KINDS: dict[Any, str] = {Floats: "f", Ints: "iu", Flags: "b"}
_SAVED_AS: dict[Any, Any] = {Predictor: Model}


class MismatchError(ValueError):
    """A value is not of the type that its place in the tree declares."""


def encode(record: object) -> tuple[Any, Arrays]:
    """A tree for `json`, and the arrays that it refers to, each named by its place in the tree."""
    encoder = _Encoder()
    return encoder.encode(record, "run"), encoder.arrays


def decode(tree: Any, arrays: Arrays, record_type: type[Record]) -> Record:
    """The inverse of `encode`. Raises `MismatchError` unless the tree holds a `record_type`."""
    return cast("Record", _Decoder(arrays).decode(tree, record_type, "run"))


class _Encoder:
    def __init__(self) -> None:
        self.arrays: Arrays = {}
        self._places: dict[int, str] = {}

    def encode(self, value: Any, place: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$float": str(value)}
        if isinstance(value, str):
            return str(value)  # plain text, also for a member of a StrEnum
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, tuple | list):
            return [self.encode(item, f"{place}.{at}") for at, item in enumerate(value)]
        if isinstance(value, Mapping):
            return {"$pairs": self.encode(list(value.items()), place)}
        if isinstance(value, np.ndarray) and value.dtype.kind in "fiub":
            name = self._places.setdefault(id(value), place)
            self.arrays[name] = value
            return {"$array": name}
        if dataclasses.is_dataclass(value):
            return self._record(value, place)
        raise InputError(
            "Only a network's weights can be saved, and this model only predicts. report() still works."
        )

    def _record(self, record: Any, place: str) -> Any:
        first = self._places.setdefault(id(record), place)
        if first != place:
            return {"$same": first}
        kind: type = type(record)
        fields = {name: self.encode(getattr(record, name), f"{place}.{name}") for name in _fields(kind)}
        return {"$record": kind.__name__, **fields}


class _Decoder:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._records: dict[str, Any] = {}

    def decode(self, node: Any, hint: Any, place: str) -> Any:
        if type(node) is hint and hint in (str, int, float, bool, NoneType):
            return node
        hint = _SAVED_AS.get(hint, hint)
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return self._either(node, arguments, place)
        if origin is Literal and node in arguments:
            return node
        if origin in (tuple, list, Sequence) and isinstance(node, list):
            return self._sequence(node, origin, arguments, place)
        if hint is float and type(node) is int:
            return float(node)
        if isinstance(node, dict):
            return self._tagged(node, hint, place)
        raise _mismatch(place)

    def _either(self, node: Any, hints: tuple[Any, ...], place: str) -> Any:
        # The exact type goes first, so that a class labelled 1 does not come back as 1.0.
        errors = []
        for hint in sorted(hints, key=lambda hint: hint is not type(node)):
            try:
                return self.decode(node, hint, place)
            except MismatchError as error:
                errors.append(error)
        raise max(errors, key=lambda error: len(str(error)))

    def _sequence(self, node: list[Any], origin: Any, hints: tuple[Any, ...], place: str) -> Any:
        if origin is not tuple or hints[-1] is Ellipsis:
            hints = hints[:1] * len(node)
        if len(hints) != len(node):
            raise _mismatch(place)
        items = [self.decode(item, hints[at], f"{place}.{at}") for at, item in enumerate(node)]
        return items if origin is list else tuple(items)

    def _tagged(self, node: dict[str, Any], hint: Any, place: str) -> Any:
        match node:
            case {"$float": "nan" | "inf" | "-inf" as text} if hint is float:
                return float(text)
            case {"$array": str(name)} if name in self._arrays:
                if self._arrays[name].dtype.kind in _ARRAY_KINDS.get(hint, ""):
                    return self._arrays[name]
            case {"$pairs": list(pairs)} if get_origin(hint) in (dict, Mapping):
                return dict(self._sequence(pairs, list, (cast("Any", tuple)[get_args(hint)],), place))
            case {"$same": str(first)} if type(self._records.get(first)) is hint:
                return self._records[first]
            case {"$record": name, **fields} if dataclasses.is_dataclass(hint):
                if isinstance(hint, type) and name == hint.__name__:
                    return self._record(fields, hint, place)
        raise _mismatch(place)

    def _record(self, fields: dict[str, Any], kind: type, place: str) -> Any:
        hints = _fields(kind)
        if not fields.keys() <= hints.keys():
            raise _mismatch(place)
        values = {name: self.decode(node, hints[name], f"{place}.{name}") for name, node in fields.items()}
        try:
            self._records[place] = kind(**values)
        except (TypeError, ValueError) as error:
            raise MismatchError(f"{place} is not a valid {kind.__name__}") from error
        return self._records[place]


@cache
def _fields(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


def _mismatch(place: str) -> MismatchError:
    return MismatchError(f"{place} holds the wrong kind of value")
