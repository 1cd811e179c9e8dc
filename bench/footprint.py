#!/usr/bin/env python3
"""What a repeated `publish` costs beside starting curl, and the memory of an idle `serve`.

Usage: bench/footprint.py [PROGRAM]
"""
import json
import shlex
import subprocess
import time
from pathlib import Path

from harness import HERE, PROGRAM, Goals, running


def compare_replay(folder: Path, goals: Goals) -> None:
    publish = shlex.join([str(PROGRAM), "publish", str(HERE.parent / "examples" / "hello.md")])
    subprocess.run(["hyperfine", "--shell=none", "--warmup=5", "--runs=200", "--style=none",
                    "--export-json=times.json", publish, "curl --version"],
                   cwd=folder, check=True, stderr=subprocess.DEVNULL)
    results = json.loads((folder / "times.json").read_text())["results"]
    replay_ms, curl_ms = (result["mean"] * 1000 for result in results)
    goals.show("a replay, against curl --version",
               f"{replay_ms:.1f} ms : {curl_ms:.1f} ms = {replay_ms / curl_ms:.2f}", "under 3",
               replay_ms < 3 * curl_ms)


def measure_idle(folder: Path, goals: Goals) -> None:
    with running(folder, "serve") as server:
        time.sleep(3)
        memory = server.resident_mib()
    goals.show("memory of an idle serve", f"{memory:.1f} MiB", "under 25", memory < 25)


def main() -> None:
    goals = Goals()
    compare_replay(Path.home(), goals)
    measure_idle(Path.home(), goals)
    goals.finish()


if __name__ == "__main__":
    main()
