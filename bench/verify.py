#!/usr/bin/env python3
"""Shows that the time of `onceward verify` grows with the article, and no faster.

Usage: bench/verify.py [PROGRAM]

It renders an article of 100 KB and one of 1 MB, serves them on loopback, and checks each in turn.
It exits 1 if the long one takes over 12 times as long as the short one in any case.
"""
import json
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import PROGRAM

SIZES = {"short": 100_000, "long": 1_000_000}
RATIO_MAX = 12
RUNS = 7

CHAPTER = """
## Crossing {n}

The ferry left at "about" nine -- with {n} *people*, a [timetable](/times/{n}/) and `rope`.[^{n}]
The sea was calm, the crew said so twice, and nobody on the quay had a reason to doubt them.

- Same words in every chapter
- العبّارة رقم {n} ⛴️

| Deck | Seats |
| --- | --- |
| Upper | {n} |

```c
if (depth < {n})
    return -1;
```

![The pier](https://pictures.example/pier-{n}.png)

[^{n}]: As the log of day {n} has it.
"""
ENDING = "\nThe last boat waits for nobody.\n"


@dataclass(frozen=True)
class Case:
    name: str
    ending: str  # Of the article that is asked for. The page always has ENDING.
    has_previous: bool = False


CASES = [Case("a whole page", ENDING),
         Case("with --previous", ENDING, has_previous=True),
         Case("a stale last paragraph", ENDING.replace("nobody", "you"))]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


def article(size: int) -> str:
    count = size // len(CHAPTER.format(n=1000).encode())
    return "# Crossings\n" + "".join(CHAPTER.format(n=1000 + n) for n in range(count))


def seconds_to_verify(folder: Path, url: str, slug: str, case: Case) -> float:
    file = folder / "asked.md"
    file.write_text(article(SIZES[slug]) + case.ending)
    previous = ["--previous", str(folder / "content" / f"{slug}.md")] if case.has_previous else []
    start = time.perf_counter()
    done = subprocess.run([PROGRAM, "verify", file, "--url", f"{url}/{slug}/", "--json", *previous],
                          capture_output=True)
    seconds = time.perf_counter() - start
    faults = [each["detail"] for each in json.loads(done.stdout)["checks"] if not each["ok"]]
    names_ending = [case.ending.strip() in fault for fault in faults]
    if names_ending != ([] if case.ending == ENDING else [True]):
        sys.exit(f"{case.name}: the checks gave the wrong answer: {faults}")
    return seconds


def measure(folder: Path, url: str) -> bool:
    (folder / "content").mkdir()
    for slug, size in SIZES.items():
        (folder / "content" / f"{slug}.md").write_text(article(size) + ENDING)
    subprocess.run([PROGRAM, "render", "--content", folder / "content",
                    "--public", folder / "public", "--url", url], check=True)
    print(f"{f'best of {RUNS}':24}{'100 KB':>10}{'1 MB':>10}{'ratio':>8}")
    ratios = []
    for case in CASES:
        runs = [[seconds_to_verify(folder, url, slug, case) for slug in SIZES]
                for _ in range(RUNS)]
        short, long = min(run[0] for run in runs), min(run[1] for run in runs)
        ratios.append(long / short)
        print(f"{case.name:24}{short * 1000:7.0f} ms{long * 1000:7.0f} ms{long / short:8.1f}")
    return max(ratios) <= RATIO_MAX


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        handler = partial(QuietHandler, directory=f"{folder}/public")
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            if not measure(Path(folder), f"http://127.0.0.1:{server.server_port}"):
                sys.exit(f"a ratio is over {RATIO_MAX}")


if __name__ == "__main__":
    main()
