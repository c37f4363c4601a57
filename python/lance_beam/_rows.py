"""Turns dicts into the rows of a schema."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.portability import common_urns
from apache_beam.portability.api import schema_pb2
from apache_beam.typehints.schemas import named_tuple_from_schema
from apache_beam.utils.timestamp import Timestamp

_Convert = Callable[[Any], Any]
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.timezone.utc)


def _column_name(field: Any) -> str:
    """The name in the table, where a named tuple cannot have it."""
    names = (o.value.atomic_value.string for o in field.options if o.name == "lance:name")
    return str(next(names, field.name))


def _whole(value: Any) -> int:
    """Beam's coder would cut a fraction off."""
    if isinstance(value, str) or value != int(value):
        raise ValueError(f"{value!r} is not a whole number")
    return int(value)


def _instant(value: Any) -> Any:
    if not isinstance(value, dt.datetime):
        return value
    if value.tzinfo is None:
        raise ValueError(f"{value!r} has no time zone")
    return Timestamp(micros=(value - _EPOCH) // dt.timedelta(microseconds=1))


def _truth(value: Any) -> bool:
    """Beam's coder would take any text for true."""
    if value not in (True, False):
        raise ValueError(f"{value!r} is neither True nor False")
    return bool(value)


def _converter(field_type: Any) -> _Convert:
    convert = _value_converter(field_type)
    return lambda value: None if value is None else convert(value)


def _value_converter(field_type: Any) -> _Convert:
    if field_type.HasField("row_type"):
        return _row_converter(field_type.row_type.schema, exact=True)
    if field_type.HasField("array_type"):
        item = _converter(field_type.array_type.element_type)
        return lambda values: [item(value) for value in _items(values)]
    if field_type.HasField("map_type"):
        key, held = map(_converter, (field_type.map_type.key_type, field_type.map_type.value_type))
        return lambda entries: {key(k): held(v) for k, v in dict(entries).items()}
    if field_type.logical_type.urn == common_urns.micros_instant.urn:
        return _instant
    plain: dict[int, _Convert] = {schema_pb2.INT64: _whole, schema_pb2.BOOLEAN: _truth}
    return plain.get(field_type.atomic_type, lambda value: value)


def _items(values: Any) -> Any:
    if isinstance(values, str | bytes | Mapping):
        raise TypeError(f"a list is due, but this is of the type {type(values).__name__}")
    return values


def _row_converter(schema: Any, exact: bool) -> _Convert:
    """If exact, a dict may lack a field but have no other; otherwise it is the reverse."""
    row_type = named_tuple_from_schema(schema)
    fields = [(f.name, _column_name(f), _converter(f.type)) for f in schema.fields]
    known = {name for field in fields for name in field[:2]}

    def value_of(given: Mapping[str, Any], alias: str, name: str, convert: _Convert) -> Any:
        if not exact and name not in given and alias not in given:
            raise ValueError(
                f"An element has no {name!r}, only {list(given)}. Give None to write NULL, or "
                "name the keys that the elements have in fields."
            )
        try:
            return convert(given.get(name, given.get(alias)))
        except (TypeError, ValueError) as error:
            raise ValueError(f"Cannot write an element's {name!r}: {error}") from error

    def to_row(element: Any) -> Any:
        given = element._asdict() if hasattr(element, "_asdict") else element
        if not isinstance(given, Mapping):
            raise TypeError(f"A dict or a row is due, but got the type {type(given).__name__}.")
        if exact and not known.issuperset(given):
            raise ValueError(
                f"There is no column for {sorted(set(given) - known)}. Add it to the table, or "
                "name the keys to write in fields."
            )
        return row_type(*(value_of(given, *field) for field in fields))

    return to_row


class ToRows(beam.DoFn):
    """Makes a row of each dict. See ``_row_converter`` for ``exact``."""

    def __init__(self, schema: Any, exact: bool) -> None:
        self._schema = schema.SerializeToString()
        self._exact = exact

    def setup(self) -> None:
        self._convert = _row_converter(schema_pb2.Schema.FromString(self._schema), self._exact)

    def process(self, element: Any) -> Iterator[Any]:
        yield self._convert(element)
