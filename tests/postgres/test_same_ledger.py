"""The tests that a ledger in a file passes, on PostgreSQL."""
import os
import subprocess

import pytest

from postgres.databases import Databases
from support.program import PROGRAM
from test_changes import *  # noqa: F401, F403
from test_upkeep import *  # noqa: F401, F403


@pytest.mark.parametrize("name", ["store", "browsing", "queue", "rivals"])
def test_the_unit_tests_of_the_ledger(ledgers: Databases, name: str) -> None:
    done = subprocess.run([PROGRAM.parent / "tests" / "unit" / f"ledger_{name}_test"], text=True,
                          env={**os.environ, "ONCEWARD_TEST_POSTGRES": ledgers.new("unit")},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
