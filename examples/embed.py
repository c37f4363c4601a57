"""Makes a table, and adds vectors to it that a Python function computes."""

import apache_beam as beam

import lance_beam as lb

TABLE = "data/notes.lance"


def embed(text: str) -> list[float]:
    """Stands in for a model."""
    return [len(text), sum(letter in "aeiou" for letter in text)]


with beam.Pipeline() as p:
    notes = p | beam.Create([beam.Row(name="apple"), beam.Row(name="rice")])
    notes | lb.WriteToLance(TABLE, mode="overwrite")

with beam.Pipeline() as p:
    (
        p
        | lb.ReadFromLance(TABLE, "name", row_address=True)
        | beam.Map(lambda row: {"rowaddr": row.rowaddr, "vec": embed(row.name)})
        | lb.AddColumns(TABLE, "vec", column_types={"vec": "vector(2)"})
        | beam.Map(lambda report: print(f"{report.rowsChanged} vectors added to {report.table}"))
    )
