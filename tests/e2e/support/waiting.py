"""Waiting for a condition. A test sleeps only where time itself is what it tests."""
import time
from collections.abc import Callable
from typing import TypeVar

# Reached only when something hangs, so it is long enough for a loaded machine with sanitizers.
PATIENCE_SECONDS = 90.0

Value = TypeVar("Value")


def wait_for(condition: Callable[[], Value | None], what: str = "the condition") -> Value:
    """Returns the first value of `condition` that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value
