"""usage: mutants.py BUILD [PATTERN]

Builds the simulator once for each paragraph of mutants.txt, or each whose heading matches PATTERN,
with that rule taken away. Fails unless it finds a broken promise every time.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "src"
SIMULATOR = "tests/simulation/simulator"
HISTORIES_MAX = 300_000
BROKEN = 1
FIRST_WINS = "-z", "muldefs"


@dataclass(frozen=True)
class Mutant:
    rule: str
    source: Path
    old: str
    new: str

    def code(self) -> str:
        tokens = re.findall(r"\w+|\S", self.old)
        pattern = r"\s*".join(map(re.escape, tokens))
        code, count = re.subn(pattern, lambda _: self.new, self.source.read_text())
        if count != 1:
            sys.exit(f"mutants.txt: {self.source.name} has {count} places for: {self.rule}")
        return code


def read_mutants() -> list[Mutant]:
    mutants = []
    for paragraph in (HERE / "mutants.txt").read_text().split("\n\n")[1:]:
        heading, old, *new = paragraph.splitlines()
        rule, _, source = heading.rpartition(": ")
        mutants.append(Mutant(rule, SOURCES / source, old[2:], "".join(new)[2:]))
    return mutants


class Builder:
    """Repeats the build's own commands, with one object file put before the libraries."""

    def __init__(self, build: Path) -> None:
        self.build = build
        units = json.loads((build / "compile_commands.json").read_text())
        command = next(unit["command"] for unit in units if unit["file"].endswith("core/decide.c"))
        words = shlex.split(command)
        self.compile = [*words[: words.index("-o")], "-O0", "-w"]
        commands = subprocess.check_output(
            ["ninja", "-t", "commands", SIMULATOR], cwd=build, text=True
        )
        self.link = commands.splitlines()[-1]

    def make(self, code: str, folder: Path) -> Path:
        source, unit, program = folder / "mutant.c", folder / "mutant.o", folder / "simulator"
        source.write_text(code)
        subprocess.run([*self.compile, "-c", source, "-o", unit], cwd=self.build, check=True)
        words = shlex.join([*FIRST_WINS, str(unit), "-o", str(program)])
        link = self.link.replace(f"-o {SIMULATOR}", words)
        subprocess.run(link, shell=True, cwd=self.build, check=True)
        return program

    def holds(self, seed: str) -> bool:
        run = subprocess.run([self.build / SIMULATOR, "1", seed], stdout=subprocess.DEVNULL)
        return run.returncode == 0


def is_caught(builder: Builder, mutant: Mutant, code: str) -> bool:
    with tempfile.TemporaryDirectory(dir=builder.build) as folder:
        program = builder.make(code, Path(folder))
        run = subprocess.run([program, str(HISTORIES_MAX)], capture_output=True, text=True)
    last_line = [f"exit status {run.returncode}", *(run.stdout + run.stderr).splitlines()][-1]
    # A history that breaks a promise with the rule in place says nothing of the rule.
    caught = run.returncode == BROKEN and builder.holds(seed=last_line.split()[1])
    print(f"{'caught' if caught else 'MISSED'}  {mutant.rule}\n        {last_line}", flush=True)
    return caught


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    builder = Builder(Path(sys.argv[1]).resolve())
    pattern = "".join(sys.argv[2:])
    mutants = [each for each in read_mutants() if re.search(pattern, f"{each.rule}: {each.source}")]
    if not mutants:
        sys.exit(f"no mutant matches {pattern}")
    codes = [mutant.code() for mutant in mutants]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        caught = sum(pool.map(is_caught, [builder] * len(mutants), mutants, codes))
    print(f"{caught} of {len(mutants)} mutants were caught")
    sys.exit(0 if caught == len(mutants) else 1)


if __name__ == "__main__":
    main()
