"""The fixtures of the end-to-end tests, for programs that start onceward themselves."""
import os
from collections.abc import Iterator

import pytest

from conftest import onceward, ports, service
from onceward import Client
from support.program import ROOT, Onceward

__all__ = ["onceward", "ports", "service"]


@pytest.fixture(autouse=True)
def surroundings(onceward: Onceward, monkeypatch: pytest.MonkeyPatch) -> None:
    """This process and its children find the built program, and a ledger of the test's own."""
    onceward.env["PATH"] = f"{onceward.path.parent}:{onceward.env['PATH']}"
    onceward.env["PYTHONPATH"] = str(ROOT / "libraries" / "python")
    for name in [name for name in os.environ if name.startswith("ONCEWARD_")]:
        monkeypatch.delenv(name)
    for name, value in onceward.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(onceward.folder)


@pytest.fixture
def client() -> Iterator[Client]:
    attached = Client()
    yield attached
    attached.close()
