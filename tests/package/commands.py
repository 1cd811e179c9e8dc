"""Running other programs, and what onceward's own help says of its commands."""
import os
import re
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from support.program import PROGRAM
from support.waiting import PATIENCE_SECONDS

BUILD = PROGRAM.parent
AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


def run(*words: str | Path, env: Mapping[str, str] | None = None, cwd: Path | None = None,
        seconds: float = PATIENCE_SECONDS) -> str:
    done = subprocess.run(words, env=env, cwd=cwd, timeout=seconds, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, f"{words}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def archive() -> Path:
    [path] = BUILD.glob("onceward-*-linux-*.tar.gz")
    return path


@cache
def options_by_command() -> dict[str, set[str]]:
    overview = run(PROGRAM, "help")
    names = set(re.findall(r"^  ([a-z]+) +[A-Z][a-z]", overview, re.MULTILINE))
    assert {"publish", "wrap", "help"} <= names
    return {name: {"--help", *re.findall(r"^  (--[a-z-]+)", run(PROGRAM, "help", name), re.M)}
            for name in sorted(names)}
