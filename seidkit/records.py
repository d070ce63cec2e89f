"""Builds attrs records from TOML and JSON tables, refusing misspelt keys and values of the wrong type."""

import math
import os
import sys
import tomllib
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import attrs

from seidkit.errors import SeidkitError, blaming, suggestion

Record = TypeVar("Record")
_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes", Path: "a path"}


def build(kind: type[Record], value: object, *, name: str = "", folder: Path = Path()) -> Record:
    """Returns `value` as a `kind`, or raises `ValueError`. Relative paths in it are taken from `folder`."""
    return typing.cast(Record, _convert(kind, value, name, folder))


def load_toml(kind: type[Record], path: str | os.PathLike[str], failure: type[SeidkitError]) -> Record:
    """Reads a TOML file as a `kind`, or raises a `failure` that names the file."""
    with blaming(path, failure):
        return build(kind, read_toml(path), folder=Path(path).parent)


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))


def _convert(kind: Any, value: object, name: str, folder: Path) -> object:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):  # only ever `X | None`
        return None if value is None else _convert(parts[0], value, name, folder)
    if kind is Any or (origin is Literal and value in parts) or type(value) is kind:
        return value
    if attrs.has(kind) and isinstance(value, Mapping):
        return _record(kind, value, f"{name}." if name else "", folder)
    if origin in (dict, Mapping) and isinstance(value, Mapping):
        return {key: _convert(parts[1], item, f"{name}.{key}", folder) for key, item in value.items()}
    if origin is tuple and not isinstance(value, Mapping):
        return tuple(_convert(parts[0], item, name, folder) for item in (value if type(value) is list else [value]))
    if kind is float and type(value) is int:
        return float(value) if abs(value) <= sys.float_info.max else math.inf
    if kind is Path and isinstance(value, str):
        return folder / Path(value).expanduser()
    wanted = (
        " or ".join(map(repr, parts))
        if origin is Literal
        else _NAMES.get(kind, "a list" if origin is tuple else "a table")
    )
    raise ValueError(f"{name or 'it'} must be {wanted}, not {value!r}")


def _record(kind: Any, table: Mapping[str, object], prefix: str, folder: Path) -> object:
    fields, hints = attrs.fields_dict(kind), typing.get_type_hints(kind)
    for key in table.keys() - fields.keys():
        hint = suggestion(key, fields) or f"; the keys are {', '.join(fields)}"
        raise ValueError(f"there is no key {prefix + key!r}{hint}")
    for key, field in fields.items():
        if field.default is attrs.NOTHING and key not in table:
            raise ValueError(f"the key {prefix + key!r} is missing")
    return kind(**{key: _convert(hints[key], value, prefix + key, folder) for key, value in table.items()})
