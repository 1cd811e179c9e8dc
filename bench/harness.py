"""What the benchmarks share: a private home, a service that counts, onceward as a server, and wrk.

Importing it moves the process into that home, away from the user's configuration and ledger.
"""
import atexit
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE.parent / "build" / "onceward"
SERVICE_PORT = 18500
SERVICE_URL = f"http://127.0.0.1:{SERVICE_PORT}"
CONNECTIONS = 64
SECONDS = 5


def enter_private_home() -> None:
    """It is on a disk, as the default ledger is in it."""
    home = tempfile.mkdtemp(dir="/var/tmp")
    atexit.register(shutil.rmtree, home)
    kept = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=home)
    os.chdir(home)


enter_private_home()


def medians(rounds: Iterable[Iterable[float]]) -> list[float]:
    """Of each figure, over the rounds."""
    return [statistics.median(figures) for figures in zip(*rounds)]


@contextmanager
def workplace() -> Iterator[Path]:
    """A folder on a disk, where an fsync is not free, with the service running in it."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        peer = HERE / "peers" / "peer.sh"
        subprocess.run([peer, "start", "downstream", folder / "service", str(SERVICE_PORT), "-"],
                       check=True, stdout=subprocess.DEVNULL)
        try:
            yield folder
        finally:
            subprocess.run([peer, "stop", folder / "service"], check=True)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    start_seconds: float

    def resident_mib(self) -> float:
        """The most that it has held."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def running(folder: Path, *words: str | Path) -> Iterator[Server]:
    log = folder / "onceward.log"
    began = time.perf_counter()
    with log.open("w") as output, subprocess.Popen(
            [PROGRAM, *words, "--listen", "127.0.0.1:0"], cwd=folder, stdout=subprocess.DEVNULL,
            stderr=output) as process:
        try:
            while not (found := re.search(r"http://127\.0\.0\.1:\d+(?=\D)", log.read_text())):
                if process.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.0005)
            yield Server(found[0], process.pid, time.perf_counter() - began)
        finally:
            process.terminate()


def proxy_words(ledger: str | Path) -> list[str | Path]:
    return ["proxy", "--upstream", SERVICE_URL, "--ledger", ledger]


def intent(url: str, contract: object = "none") -> dict[str, object]:
    """One step, which posts the content with a key."""
    http = {"url": url, "headers": {"Idempotency-Key": "{{op.key}}"}, "json": "{{content}}"}
    route = {"name": "api", "http": http, "contract": contract, "timeout": "5m",
             "result": {"receipt": "/receipt"}}
    return {"intents": {"create": {"steps": [{"name": "create", "routes": [route]}]}}}


@dataclass(frozen=True)
class Load:
    answered: int
    rate: float
    median_ms: float


def run_wrk(server: Server, destination: str = "", connections: int = CONNECTIONS,
            seconds: int = SECONDS) -> Load:
    """New operations with random UUIDs as ids: PUT to `destination`, or with none to the proxy."""
    report = subprocess.run(
        ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s",
         "-s", HERE / "uuids.lua", server.url, "--", str(uuid.uuid4().int % 2**31), destination],
        check=True, capture_output=True, text=True).stdout
    answered, bad, rate, median_ms = map(float, report.split("result ")[1].split())
    if bad or not answered:
        sys.exit(f"{answered:.0f} answers, {bad:.0f} of them wrong")
    return Load(int(answered), rate, median_ms)


@contextmanager
def check_arrivals(folder: Path) -> Iterator[list[Load]]:
    """The service must have seen all that the loads in this list answered, and nothing twice."""
    seen = folder / "service" / "seen"
    seen.write_text("")
    loads: list[Load] = []
    yield loads
    time.sleep(0.5)  # The service writes its log ten times a second.
    keys, answered = seen.read_text().split(), sum(each.answered for each in loads)
    if len(keys) < answered or len(set(keys)) != len(keys):
        sys.exit(f"{answered} answers; the service saw {len(keys)} requests with "
                 f"{len(set(keys))} keys")


def load(folder: Path, server: Server, destination: str = "", connections: int = CONNECTIONS,
         seconds: int = SECONDS) -> Load:
    with check_arrivals(folder) as loads:
        loads.append(run_wrk(server, destination, connections, seconds))
    return loads[0]


class Goals:
    """Prints each figure beside its goal, and ends the program by whether all were met."""

    def __init__(self) -> None:
        self.missed: list[str] = []

    def show(self, name: str, figure: str, goal: str = "", is_met: bool = True) -> None:
        print(f"{name:44}{figure:38}{goal}{'' if is_met else ': MISSED'}".rstrip(), flush=True)
        if not is_met:
            self.missed.append(name)

    def finish(self) -> None:
        sys.exit(f"missed: {', '.join(self.missed)}" if self.missed else 0)
