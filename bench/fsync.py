#!/usr/bin/env python3
"""Shows with strace that, with one client, an fsync completes between each request and its send.

Usage: bench/fsync.py [PROGRAM]
"""
import re
import subprocess
from pathlib import Path

from harness import Goals, Server, load, proxy_words, running, workplace

LETTERS = {
    "R": r'\brecvfrom\b.*"POST /items',
    "F": r"\bf(data)?sync\b.*= 0$",  # A call that others interrupt ends on a line of its own.
    "S": r'\bsendto\(.*"POST /items',
}


def trace(folder: Path, proxy: Server) -> str:
    """A letter for each request read, fsync completed and request sent, in their order."""
    log = folder / "strace.log"
    with subprocess.Popen(["strace", "-f", "-e", "trace=recvfrom,fsync,fdatasync,sendto",
                           "-o", log, "-p", str(proxy.pid)], stderr=subprocess.PIPE) as strace:
        assert strace.stderr
        strace.stderr.readline()  # It has attached.
        load(folder, proxy, connections=1, seconds=2)
        strace.terminate()
    return "".join(letter for line in log.read_text().splitlines()
                   for letter, pattern in LETTERS.items() if re.search(pattern, line))


def main() -> None:
    goals = Goals()
    with workplace() as folder, running(folder, *proxy_words(folder / "ledger.db")) as proxy:
        letters = trace(folder, proxy)
    sends, synced = letters.count("S"), len(re.findall("RF+S", letters))
    goals.show("sends with an fsync since their request", f"{synced:,} of {sends:,}", "all",
               0 < sends == synced)
    goals.finish()


if __name__ == "__main__":
    main()
