"""Runs the README's and the manual's Python and YAML, as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import lance_beam

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text())


def shell(commands, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", commands], cwd=folder, env={**os.environ, "PATH": path}, check=True
    )


def test_the_readmes_job(tmp_path, rows):
    (commands,) = (block for block in blocks("README.md", "sh") if "pip install" in block)
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    shell(commands.split("\n", 1)[1], tmp_path)

    assert {row["name"]: row["vec"] for row in rows(tmp_path / "data/notes.lance")} == {
        "apple": [5, 2],
        "rice": [4, 2],
    }


def test_the_yaml(tmp_path, items, rows):
    (pipeline,) = blocks("docs/yaml.md", "yaml")
    (commands,) = blocks("docs/yaml.md", "sh")
    (tmp_path / "tags.yaml").write_text(pipeline)
    (tmp_path / "data/tags.csv").write_text("biz_key,tag_0\nk1,fruit\n")

    shell(commands, tmp_path)

    assert [row["tag_0"] for row in rows(items)] == ["fruit", None]


@pytest.mark.parametrize("block", blocks("docs/python.md", "python"), ids=lambda _: "")
def test_the_python(block, tmp_path, items, rows, monkeypatch):
    before = rows(items)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["job.py"])

    exec(block, {})

    assert rows(items) != before


def test_the_provider_file_has_every_transform():
    (provider,) = yaml.safe_load(Path(lance_beam.__file__).with_name("providers.yaml").read_text())
    assert sorted(provider["transforms"].values()) == [
        f"lance_beam.{n}" for n in lance_beam.__all__
    ]
