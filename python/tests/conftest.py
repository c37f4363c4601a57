"""pylance, which is in an environment of its own, makes the tables and checks the results."""

import os
import pickle
import subprocess

import pytest


def _pylance(code, *arguments):
    python = os.environ.get("LANCE_BEAM_PYTHON")
    if python is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LANCE_BEAM_PYTHON is not set")
    program = (
        "import pickle, sys, lance, pyarrow as pa\nresult = None\n"
        f"{code}\nsys.stdout.buffer.write(pickle.dumps(result))"
    )
    command = [python, "-I", "-c", program, *map(str, arguments)]
    return pickle.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@pytest.fixture
def pylance():
    """Runs code there, with arguments in sys.argv, and returns its variable `result`."""
    return _pylance


@pytest.fixture
def rows():
    return lambda table: _pylance(
        "result = lance.dataset(sys.argv[1]).to_table().to_pylist()", table
    )


@pytest.fixture
def items(tmp_path):
    table = tmp_path / "data" / "items.lance"
    _pylance(
        "columns = {'biz_key': ['k1', 'k2'], 'name': ['apple', 'rice'], 'price': [3, 12]}\n"
        "lance.write_dataset(pa.table(columns), sys.argv[1], max_rows_per_file=1)",
        table,
    )
    return table
