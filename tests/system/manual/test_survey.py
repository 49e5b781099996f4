"""The survey of speeds keeps up with the tables of built-in functions."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3]))
from bench.survey import coverage  # noqa: E402


def test_every_builtin_has_a_probe():
    assert coverage.left_out() == []


def test_the_tables_are_found():
    assert {"DATEADD", "NTILE"} <= coverage.builtins("tsql")
    assert {"TotalDays", "ToUInt16", "Zip", "MAP_AGG", "SqlMap.Create"} <= coverage.builtins("usql")
