"""The cases of growth.py in which the ledger's history grows, and not the input.

Each returns the processor seconds that onceward took for `count` of something, on loopback.
"""
import http.client
import json
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import PROGRAM, Server, running
from ledger import ENTRIES_MAX, copy_rows

IDLE_SECONDS = 3
REQUEST = {"destination": "d", "content": {}}

# It answers no call until it has all of them.
GATHERING_SERVER = """
import json, sys
def answer(id, result):
    print(json.dumps({"jsonrpc": "2.0", "id": id, "result": result}), flush=True)
held = []
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "tools/list":
        answer(request["id"], {"tools": []})
        continue
    held.append(request["id"])
    if len(held) == int(sys.argv[1]):
        for id in held:
            answer(id, {"content": []})
"""


def processor_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


@contextmanager
def service(answer: Callable[[str], tuple[int, object]]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = answer(self.command)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

        def log_message(self, *words: object) -> None:
            pass

    class Listener(ThreadingHTTPServer):
        request_queue_size = 1024

    with Listener(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def ask(server: Server, method: str, path: str, body: object, expected: int) -> None:
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.request(method, path, json.dumps(body), {"Idempotency-Key": "k"})
        response = connection.getresponse()
        if response.status != expected:
            sys.exit(f"{method} {path}: {response.status} {response.read()!r}")


def configure(folder: Path, url: str, step: dict[str, object], **destination: object) -> None:
    routes: object = [{"name": "r", "http": {"url": url, "json": {}}}]
    steps = [{"name": "s", "routes": routes, **step}]
    (folder / "onceward.yaml").write_text(json.dumps({
        "ledger": "onceward.db",  # Unless it is named, wrap refuses a second one for its server.
        "retry": {"first_delay": "1ms", "max_delay": "1ms", "patience": "1h"},
        "limits": {"calls": 10_000},
        "destinations": {"d": {"intents": {"i": {"steps": steps}}, **destination}}}))


def throttled_repeats(folder: Path, count: int) -> float:
    with service(lambda method: (429, {})) as url, running(
            folder, "proxy", "--upstream", url, "--ledger", "ledger.db") as proxy:
        for _ in range(count):
            ask(proxy, "POST", "/", {}, 429)
        return processor_seconds(proxy.pid)


def lookups(folder: Path, count: int) -> float:
    answers = iter([*[[]] * count, [{"key": "mine"}]])
    with service(lambda method: (500, {}) if method == "POST" else (200, next(answers))) as url:
        configure(folder, url, {"lookup": {"http": {"url": url}, "items": "",
                                           "match": {"/key": "mine"}}})
        with running(folder, "serve") as server:
            ask(server, "PUT", "/v1/operations/a?wait=300", REQUEST, 200)
            return processor_seconds(server.pid)


def idle(folder: Path, count: int) -> float:
    configure(folder, "http://127.0.0.1:9", {}, approval={"expires": "24h"})
    with running(folder, "serve") as server:
        ask(server, "PUT", "/v1/operations/a", REQUEST, 202)
    with closing(sqlite3.connect(folder / "onceward.db")) as database, database:
        copy_rows(database, "operation", "serial = 1", count, serial="n", id="n", likeness="n")
        copy_rows(database, "evidence", "1", count, place=f"place + (n - 1) * {ENTRIES_MAX}")
        copy_rows(database, "content", "serial = 1", count, serial="n")
    with running(folder, "serve") as server:
        time.sleep(1)
        before = processor_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        return processor_seconds(server.pid) - before


def burst(folder: Path, count: int, tool: str, *words: str) -> float:
    calls = "".join(json.dumps({
        "jsonrpc": "2.0", "id": n, "method": "tools/call",
        "params": {"name": tool, "arguments": {"content": {"n": n}}}}) + "\n" for n in range(count))
    with subprocess.Popen([PROGRAM, *words], cwd=folder, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        threading.Thread(target=print, args=[calls], daemon=True,
                         kwargs={"end": "", "file": process.stdin, "flush": True}).start()
        for _ in range(count):
            if '"state":"saved"' not in (line := process.stdout.readline()):
                sys.exit(f"{words[0]} answered {line}")
        return processor_seconds(process.pid)


def wrapped_burst(folder: Path, count: int) -> float:
    configure(folder, "http://127.0.0.1:9", {})
    return burst(folder, count, "add", "wrap", "--config", "onceward.yaml", "--", sys.executable,
                 "-c", GATHERING_SERVER, str(count))


def configured_burst(folder: Path, count: int) -> float:
    with service(lambda method: (200, {})) as url:
        configure(folder, url, {})
        return burst(folder, count, "d_i", "mcp")


@dataclass(frozen=True)
class History:
    seconds: Callable[[Path, int], float]
    count: int  # And ten times that.
    is_flat: bool = False  # Even the total must not grow.


HISTORIES = {
    "history: repeats of a throttled key": History(throttled_repeats, 200),
    "history: lookups of one operation": History(lookups, 300),
    "history: idle, with operations waiting": History(idle, 5000, is_flat=True),
    "history: a burst of wrapped calls": History(wrapped_burst, 500),
    "history: a burst of tool calls": History(configured_burst, 500),
}
