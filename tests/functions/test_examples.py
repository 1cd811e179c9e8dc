"""examples/functions, in the real frameworks. Each runs first without the guard, then with it."""
import os
import subprocess

import pytest

from support.program import ROOT, Onceward


@pytest.mark.parametrize("name, package", [("langgraph_resume.py", "langgraph"),
                                           ("openai_agents.py", "openai-agents"),
                                           ("vercel_ai.ts", None)])
def test_the_guard_prevents_the_second_refund(onceward: Onceward, name: str,
                                              package: str | None) -> None:
    assert "FRAMEWORKS" in os.environ, "run this with make test-functions"
    runner = f"{os.environ['FRAMEWORKS']}/{package}/bin/python" if package else "node"
    printed = subprocess.check_output([runner, ROOT / "examples" / "functions" / name], text=True)
    assert printed.splitlines() == ["without the guard", "refunded order 1042",
                                    "refunded order 1042", "with the guard", "refunded order 1042"]
    assert onceward.record("refund-1042")["state"] == (
        "saved" if name == "langgraph_resume.py" else "unknown")
