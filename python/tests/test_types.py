import datetime as dt
from decimal import Decimal
from typing import NamedTuple

import apache_beam as beam
import numpy as np
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to

import lance_beam as lb

EVERY_TYPE = """
from decimal import Decimal
import numpy as np
times = [-1_234_567_891, 1_700_000_001]
columns = {
    'flag': pa.array([True, False]),
    **{f'i{n}': pa.array([-2 ** (n - 1), 2 ** (n - 1) - 1], f'int{n}') for n in (8, 16, 32, 64)},
    **{f'u{n}': pa.array([0, 2 ** n - 1], f'uint{n}') for n in (8, 16, 32, 64)},
    'f16': pa.array(np.array([-1.5, 65504], np.float16)),
    'f32': pa.array([0.1, float('-inf')], pa.float32()),
    'f64': pa.array([0.1, 1e308]),
    'money': pa.array([Decimal('-12.30'), Decimal('0.00')], pa.decimal128(9, 2)),
    'huge': pa.array([Decimal('1' * 50 + '.25'), Decimal('1E-20')], pa.decimal256(70, 20)),
    'text': pa.array(['\\u00e4\\U0001f600', '']),
    'long_text': pa.array(['a', 'b'], pa.large_string()),
    'raw': pa.array([b'\\x00\\xff', b'']),
    'long_raw': pa.array([b'a', b'b'], pa.large_binary()),
    'fixed_raw': pa.array([b'ab', b'cd'], pa.binary(2)),
    'day': pa.array([-1, 20000], pa.date32()),
    'day64': pa.array([-86_400_000, 86_400_000], pa.date64()),
    **{f'time_{u}': pa.array([1, 86_399], pa.time32(u)) for u in ('s', 'ms')},
    **{f'time_{u}': pa.array([1, 86_399], pa.time64(u)) for u in ('us', 'ns')},
    **{f'local_{u}': pa.array(times, pa.timestamp(u)) for u in ('s', 'ms', 'us', 'ns')},
    **{f'zoned_{u}': pa.array(times, pa.timestamp(u, 'Europe/Berlin'))
       for u in ('s', 'ms', 'us', 'ns')},
    **{f'span_{u}': pa.array(times, pa.duration(u)) for u in ('s', 'ms', 'us', 'ns')},
    'bytes8': pa.array([[-1, None], []], pa.list_(pa.int8())),
    'days': pa.array([[1], [2, 3]], pa.large_list(pa.date32())),
    'vec': pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
    'dims': pa.array([{'w': -1, '_at': 5}, {'w': None, '_at': None}],
                     pa.struct({'w': pa.int32(), '_at': pa.timestamp('us')})),
    'nothing': pa.nulls(2),
    'class': pa.array([1, 2]),
    'my name': pa.array([1, 2]),
}
table = pa.table({name: pa.concat_arrays([c, pa.nulls(1, c.type)]) for name, c in columns.items()})
table = table.append_column('id', pa.array([0, 1, 2]))
lance.write_dataset(table, sys.argv[1], data_storage_version='2.1')
lance.write_dataset(table.slice(0, 0), sys.argv[2], data_storage_version='2.1')
"""

DIFFERING = """
first, second = (lance.dataset(path).to_table().sort_by('id') for path in sys.argv[1:])
result = [n for n in first.column_names if not first[n].equals(second[n])]
"""


def test_every_type_crosses_as_rows_and_as_dicts(tmp_path, pylance):
    original, appended, copy = (tmp_path / f"{name}.lance" for name in "abc")
    pylance(EVERY_TYPE, original, appended)

    with beam.Pipeline(options=PipelineOptions([])) as p:
        rows = p | lb.ReadFromLance(original)
        rows | beam.Filter(lambda row: row.id >= 0) | "Copy" >> lb.WriteToLance(copy)
        rows | beam.Map(lambda row: row._asdict()) | lb.WriteToLance(appended, mode="append")
        seen = rows | "Pick" >> beam.FlatMap(
            lambda r: [repr((r.i32, r.money, r.day, r.local_us, r.span_ns, r.class_))][: r.id == 0]
        )
        expected = (
            -(2**31),
            Decimal("-12.30"),
            dt.date(1969, 12, 31),
            dt.datetime(1969, 12, 31, 23, 39, 25, 432109),
            np.timedelta64(-1_234_567_891, "ns"),
            1,
        )
        assert_that(seen, equal_to([repr(expected)]))

    assert pylance(DIFFERING, original, copy) == []
    assert pylance(DIFFERING, original, appended) == []


class Price(NamedTuple):
    id: int
    huge: Decimal


def test_a_decimal_in_a_row_of_ones_own_keeps_all_digits(tmp_path, pylance):
    table, digits = tmp_path / "t.lance", "1234567890" * 4 + ".25"
    with beam.Pipeline(options=PipelineOptions([])) as p:
        rows = (
            p
            | beam.Create([1])
            | beam.Map(lambda i: Price(i, Decimal(digits))).with_output_types(Price)
        )
        rows | lb.WriteToLance(table, column_types={"id": "int64", "huge": "decimal256(50, 2)"})

    assert (
        pylance("result = str(lance.dataset(sys.argv[1]).to_table()['huge'][0])", table) == digits
    )


def test_maps_blobs_and_json_cross_too(tmp_path):
    """This pylance cannot read format 2.2, so Java's own tests vouch for what is stored."""
    table = tmp_path / "t.lance"
    types = {"counts": "map<string, int8>", "content": "blob", "doc": "json"}
    with beam.Pipeline(options=PipelineOptions([])) as p:
        given = {"counts": {"a": -1}, "content": b"\x00\x01", "doc": '{"a":1}'}
        p | beam.Create([given]) | lb.WriteToLance(table, column_types=types)

    with beam.Pipeline(options=PipelineOptions([])) as p:
        read = p | lb.ReadFromLance(table, blob_bytes="content")
        assert_that(read | beam.Map(lambda row: row._asdict()), equal_to([given]))
