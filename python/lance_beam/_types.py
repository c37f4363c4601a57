"""Python's side of the logical types in which times cross as an INT64, and decimals as text."""

import datetime as dt
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
from apache_beam.typehints.schemas import (
    FixedPrecisionDecimalLogicalType,
    LogicalType,
    NoArgumentLogicalType,
)

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def _register(
    name: str, language: type, to_number: Callable[[Any], int], to_value: Callable[[int], Any]
) -> None:
    urn = f"beam:logical_type:{name}:v1"
    if LogicalType._known_logical_types.get_logical_type_by_urn(urn) is not None:
        return  # A newer Beam has it.
    members = {
        "__module__": __name__,
        "__init__": lambda _, argument=None: None,
        "urn": classmethod(lambda _: urn),
        "language_type": classmethod(lambda _: language),
        "representation_type": classmethod(lambda _: np.int64),
        "to_representation_type": lambda _, value: to_number(value),
        "to_language_type": lambda _, number: to_value(int(number)),
    }
    # Workers unpickle the class by its name.
    title = "_" + name.rpartition(":")[2]
    globals()[title] = type(NoArgumentLogicalType)(title, (NoArgumentLogicalType,), members)
    LogicalType.register_logical_type(globals()[title])


class _Decimal(NoArgumentLogicalType):
    """Beam's own decimal is rounded to 28 digits on its way."""

    def __init__(self, argument: Any = None) -> None:
        pass

    @classmethod
    def urn(cls) -> str:
        return "beam:logical_type:io.lancebeam:decimal:v1"

    @classmethod
    def language_type(cls) -> type:
        return Decimal

    @classmethod
    def representation_type(cls) -> type:
        return str

    def to_representation_type(self, value: Any) -> str:
        try:
            if (number := Decimal(str(value))).is_finite():
                return str(number)
        except InvalidOperation:
            pass
        raise ValueError(f"The column holds decimals, and {value!r} is none.")

    def to_language_type(self, text: str) -> Decimal:
        return Decimal(text)


LogicalType.register_logical_type(_Decimal)
# An annotation with Decimal must go on meaning Beam's type to other connectors.
LogicalType.register_logical_type(FixedPrecisionDecimalLogicalType)


def _days(value: dt.date) -> int:
    if isinstance(value, dt.datetime):
        raise TypeError(f"The column holds dates, and {value!r} has a time too. Call date() on it.")
    return (value - _EPOCH.date()).days


def _nanoseconds(value: Any, unit: str) -> int:
    """pandas has nanoseconds, which NumPy's own conversion would drop."""
    if getattr(value, "tzinfo", None) is not None and not hasattr(value, "to_numpy"):
        value = value.astimezone(dt.timezone.utc).replace(tzinfo=None)
    given = np.array(value.to_numpy() if hasattr(value, "to_numpy") else value, dtype=unit)
    exact = given.astype(f"{unit}[ns]")
    if np.isnat(given) or exact.astype(given.dtype) != given:
        raise ValueError(f"{value!r} does not fit a column of nanoseconds. For NULL, give None.")
    return int(exact.astype(np.int64))


def _time_of_day(value: Any) -> Any:
    return dt.datetime.combine(_EPOCH, value) - _EPOCH if isinstance(value, dt.time) else value


def _instant(number: int) -> np.datetime64:
    return np.datetime64(number, "ns")


def _span(number: int) -> np.timedelta64:
    return np.timedelta64(number, "ns")


def _without_zone(value: Any) -> Any:
    if getattr(value, "tzinfo", None) is not None:
        raise TypeError(f"The column holds times with no zone, and {value!r} has one.")
    return value


_register("date", dt.date, _days, lambda days: _EPOCH.date() + dt.timedelta(days=days))
_register(
    "io.lancebeam:time_us",
    dt.time,
    lambda time: _time_of_day(time) // _MICROSECOND,
    lambda number: (_EPOCH + number * _MICROSECOND).time(),
)
_register(
    "io.lancebeam:local_timestamp_us",
    dt.datetime,
    lambda time: (_without_zone(time) - _EPOCH) // _MICROSECOND,
    lambda number: _EPOCH + number * _MICROSECOND,
)
_register(
    "io.lancebeam:duration_us",
    dt.timedelta,
    lambda span: span // _MICROSECOND,
    lambda number: number * _MICROSECOND,
)
# Where two share a Python type, the later one is what an annotation with it means.
_register(
    "io.lancebeam:time_ns",
    np.timedelta64,
    lambda time: _nanoseconds(_time_of_day(time), "timedelta64"),
    _span,
)
_register(
    "io.lancebeam:duration_ns",
    np.timedelta64,
    lambda span: _nanoseconds(span, "timedelta64"),
    _span,
)
_register(
    "io.lancebeam:timestamp_ns",
    np.datetime64,
    lambda time: _nanoseconds(time, "datetime64"),
    _instant,
)
_register(
    "io.lancebeam:local_timestamp_ns",
    np.datetime64,
    lambda time: _nanoseconds(_without_zone(time), "datetime64"),
    _instant,
)
