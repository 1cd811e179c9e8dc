#!/usr/bin/env python3
"""One proxy against three, on a PostgreSQL that is 5 ms away.

Usage: bench/nodes.py [PROGRAM]

A relay delays each direction by half of that. Each proxy has 8 clients, which send new keys. The
round trips are the median time of one client's request, over that of a bare exchange with the
server through the same relay.
"""
import queue
import socket
import statistics
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness import HERE, Goals, check_arrivals, load, proxy_words, run_wrk, running, workplace

DELAY_SECONDS = 0.0025
CLIENTS = 8


def carry(source: socket.socket, sink: socket.socket) -> None:
    pieces: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            for due, piece in iter(pieces.get, (0, b"")):
                time.sleep(max(due - time.perf_counter(), 0))
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while piece := source.recv(1 << 20):
            pieces.put((time.perf_counter() + DELAY_SECONDS, piece))
    pieces.put((0, b""))


def relay(listener: socket.socket, server: Path) -> None:
    with suppress(OSError):
        while True:
            near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            far.connect(str(server))
            for ends in (near, far), (far, near):
                threading.Thread(target=carry, args=ends, daemon=True).start()


@contextmanager
def distant_database(folder: Path) -> Iterator[int]:
    """Gives the relay's port."""
    peer, state = HERE / "peers" / "peer.sh", folder / "database"
    subprocess.run([peer, "start", "postgres", state, "18510", "-"], check=True,
                   stdout=subprocess.DEVNULL)
    try:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=relay, args=(listener, state / "pg" / ".s.PGSQL.5432"),
                             daemon=True).start()
            yield listener.getsockname()[1]
    finally:
        subprocess.run([peer, "stop", state], check=True)


def round_trip_ms(port: int) -> float:
    """Of a Sync message, which the server answers at once."""
    greeting, times = b"\0\3\0\0user\0dbos\0database\0postgres\0\0", []
    with socket.create_connection(("127.0.0.1", port)) as server:
        server.sendall(struct.pack("!I", len(greeting) + 4) + greeting)
        while not server.recv(1 << 16).endswith(b"Z\0\0\0\5I"):
            pass
        for _ in range(100):
            began = time.perf_counter()
            server.sendall(b"S\0\0\0\4")
            server.recv(1 << 16)
            times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def main() -> None:
    goals = Goals()
    with workplace() as folder, distant_database(folder) as port, ExitStack() as stack:
        words = proxy_words(f"postgresql://dbos@127.0.0.1:{port}/postgres")
        nodes = []
        for name in "abc":
            (folder / name).mkdir()
            nodes.append(stack.enter_context(running(folder / name, *words)))
        one = load(folder, nodes[0], connections=CLIENTS).rate
        with ThreadPoolExecutor() as pool, check_arrivals(folder) as loads:
            loads += pool.map(lambda node: run_wrk(node, connections=CLIENTS), nodes)
        three = sum(each.rate for each in loads)
        alone, trip = load(folder, nodes[0], connections=1).median_ms, round_trip_ms(port)
    goals.show("three nodes, against one", f"{three:,.0f}/s : {one:,.0f}/s = {three / one:.2f}",
               "at least 2.4", three / one >= 2.4)
    goals.show("one client's operation, in round trips",
               f"{alone:.1f} ms : {trip:.1f} ms = {alone / trip:.1f}", "at most 6",
               alone / trip <= 6)
    goals.finish()


if __name__ == "__main__":
    main()
