"""The command as a process: its streams, its exit status, what it imports and where it keeps compiled kernels."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from markets_data import series, walk
from typer.main import get_command

import pricevane
from pricevane.cli import app


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def test_help_loads_no_numerical_library():
    done = python("-X", "importtime", "-m", "pricevane", "--help")
    imported = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert set(re.findall(r"^  ([a-z][\w-]+) ", done.stdout, re.MULTILINE)) >= set(get_command(app).commands)
    assert not imported & {"numpy", "polars", "numba", "rich", "pydantic"}


def test_standard_output_holds_the_table_alone(tmp_path):
    series([*walk(20), 0]).write_csv(tmp_path / "prices.csv")
    done = python("-m", "pricevane", "forecast", tmp_path / "prices.csv", "--model", "naive", "--out", "-")
    assert pl.read_csv(io.StringIO(done.stdout))["forecast"].to_list() == pytest.approx([walk(20)[-1]] * 6)
    assert "1 zero price" in done.stderr


def test_bad_input_is_one_message_and_status_2_and_keeps_the_old_output(tmp_path):
    (tmp_path / "prices.csv").write_text("date,price\n03/04/2024,5\n")
    (tmp_path / "out.csv").write_text("kept")
    done = python("-m", "pricevane", "forecast", "prices.csv", "--out", "out.csv", cwd=tmp_path)
    assert (done.returncode, done.stdout, (tmp_path / "out.csv").read_text()) == (2, "", "kept")
    assert done.stderr.startswith("prices.csv, row 2")
    assert "--date-order" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder with XDG_CACHE_HOME")
def test_an_install_that_cannot_be_written_compiles_once_and_says_so(tmp_path):
    package = tmp_path / "site/pricevane"
    shutil.copytree(Path(pricevane.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in the cache folder's place does.
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    series(walk(40)).write_csv(tmp_path / "prices.csv")
    environment = os.environ | {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = ("-m", "pricevane", "forecast", "prices.csv", "--model", "ets", "--out", "-")
    first, second = (python(*command, cwd=tmp_path, env=environment) for _ in range(2))
    assert (first.stderr.count("Compiling"), second.stderr.count("Compiling")) == (1, 0)
    assert first.stdout == second.stdout != ""
