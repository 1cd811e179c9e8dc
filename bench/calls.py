#!/usr/bin/env python3
"""Measures what `onceward run` adds to a command, and the libraries to a function.

Usage: bench/calls.py [PROGRAM]

The bare and the guarded call take turns with an fsync in the ledger's folder, which is under
/var/tmp. Each guarded call is new, and each figure is a median. The functions' server is the one
that their library starts. It exits 1 if a command costs 30 ms more, or a function 1 ms and two
fsyncs more.
"""
import asyncio
import itertools
import subprocess
import sys
import time
from collections.abc import Callable

from harness import HERE, PROGRAM, Goals
from wrap import medians, time_fsync

sys.path.insert(0, str(HERE.parent / "libraries" / "python"))
from onceward import Client, guard  # noqa: E402

COMMANDS, CALLS = 100, 1000
COMMAND_MS_MAX, FUNCTION_MS_MAX = 30, 1

# For each line of its input, it times one call. It keeps the clock itself, to leave the pipe out.
NODE = """
import { createInterface } from "node:readline";
const { Client, guard } = await import(process.argv[1]);
const bare = async (number) => ({ number });
const guarded = guard("node", bare, { client: new Client({ program: process.argv[2] }) });
let number = 0;
for await (const line of createInterface(process.stdin)) {
  const began = performance.now();
  await (line === "guarded" ? guarded : bare)(++number);
  console.log(performance.now() - began);
}
"""

Case = Callable[[], float]
numbers = itertools.count()


def timed(action: Callable[[int], object]) -> Case:
    def case() -> float:
        began = time.perf_counter()
        action(next(numbers))
        return (time.perf_counter() - began) * 1000
    return case


def compare(goals: Goals, name: str, bare: Case, guarded: Case, is_command: bool = False) -> None:
    with open("probe", "wb") as probe:
        ms = medians({"bare": bare, "guarded": guarded,
                      "fsync": lambda: time_fsync(probe.fileno())},
                     COMMANDS if is_command else CALLS)
    added = ms["guarded"] - ms["bare"]
    limit = COMMAND_MS_MAX if is_command else FUNCTION_MS_MAX + 2 * ms["fsync"]
    goals.show(name, f"adds {added:.2f} ms; an fsync {ms['fsync']:.2f}", f"under {limit:.2f}",
               added < limit)


def measure_command(goals: Goals) -> None:
    compare(goals, "run", timed(lambda _: subprocess.check_call(["true"])),
            timed(lambda id: subprocess.check_call([PROGRAM, "run", f"--id={id}", "--", "true"])),
            is_command=True)


def measure_python(goals: Goals) -> None:
    def bare(number: int) -> object:
        return {"number": number}

    async def bare_async(number: int) -> object:
        return {"number": number}

    client = Client(program=str(PROGRAM))
    compare(goals, "a Python function", timed(bare), timed(guard(client=client)(bare)))
    guarded, run = guard(client=client)(bare_async), asyncio.new_event_loop().run_until_complete
    compare(goals, "an async Python function", timed(lambda number: run(bare_async(number))),
            timed(lambda number: run(guarded(number))))
    client.close()


def measure_node(goals: Goals) -> None:
    library = HERE.parent / "libraries" / "typescript" / "index.js"
    with subprocess.Popen(["node", "--input-type=module", "-e", NODE, library, PROGRAM], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:
        def call(kind: str) -> float:
            assert node.stdin and node.stdout
            print(kind, file=node.stdin, flush=True)
            return float(node.stdout.readline())

        compare(goals, "a TypeScript function", lambda: call("bare"), lambda: call("guarded"))


if __name__ == "__main__":
    results = Goals()
    for measure in measure_command, measure_python, measure_node:
        measure(results)
    results.finish()
