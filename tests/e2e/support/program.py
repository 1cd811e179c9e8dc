"""The program under test, with a folder, a home and an environment that belong to one test."""
import json
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from support import Json
from support.ports import Ports
from support.process import Outcome, Process
from support.proxy import Proxy
from support.serve import Serve

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("ONCEWARD", ROOT / "build" / "onceward")).resolve()
# A folder of libraries for the program alone, in place of the system's.
LIBRARIES = os.environ.get("ONCEWARD_LIBRARIES")


class Onceward:
    def __init__(self, root: Path, ports: Ports) -> None:
        assert PROGRAM.is_file(), f"{PROGRAM} is missing: run make, or set $ONCEWARD"
        self.path = PROGRAM
        self.folder = root / "work"  # Commands run here.
        self.home = root / "home"
        self.temporary = root / "tmp"
        self.ledger = self.folder / "onceward.db"  # Where configure() leaves it by default.
        self._logs = root / "logs"
        for folder in self.folder, self.home, self.temporary, self._logs:
            folder.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_STATE_HOME": str(self.home / ".local" / "state"),
            # Reports go to files, so that those of children are seen too. GCC's UBSan ignores
            # log_path beside ASan, so it aborts and lets ASan report that.
            "ASAN_OPTIONS": f"log_path={self._logs}/sanitizer:handle_abort=1",
            "UBSAN_OPTIONS": f"log_path={self._logs}/sanitizer:abort_on_error=1",
            **({"LD_LIBRARY_PATH": LIBRARIES} if LIBRARIES else {}),
        }
        self._ports = ports
        self._processes: list[Process] = []
        self._servers: list[Serve | Proxy] = []

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, config: Json) -> Path:
        """Writes onceward.yaml from YAML text, or from what support.config builds."""
        text = config if isinstance(config, str) else json.dumps(config, indent=2,
                                                                 ensure_ascii=False)
        return self.write("onceward.yaml", text)

    def ledger_bytes(self) -> bytes:
        """Of the default ledger and the files beside it, to look for a secret in."""
        return b"".join(path.read_bytes() for path in self.folder.glob(f"{self.ledger.name}*")
                        if path.is_file())

    def preloading(self, name: str) -> dict[str, str]:
        """The environment in which support/NAME.c takes the place of the system's functions."""
        library = self.temporary / f"{name}.so"
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
                        Path(__file__).with_name(f"{name}.c")], check=True)
        return {"LD_PRELOAD": str(library),
                "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}

    def start(self, *arguments: str | Path, stdin: str | bytes = b"",
              env: Mapping[str, str] | None = None) -> Process:
        process = Process([self.path, *arguments], self.folder, {**self.env, **(env or {})},
                          stdin.encode() if isinstance(stdin, str) else stdin,
                          self._logs / os.urandom(6).hex())
        self._processes.append(process)
        return process

    def run(self, *arguments: str | Path, stdin: str | bytes = b"",
            env: Mapping[str, str] | None = None) -> Outcome:
        return self.start(*arguments, stdin=stdin, env=env).wait()

    def start_send(self, id: str, *options: str, content: Json = None,
                   to: str = "tracker") -> Process:
        """`send --json`. The default content has the id for its title."""
        text = json.dumps({"title": id} if content is None else content)
        return self.start("send", to, "--id", id, "--content", "@-", "--json", *options, stdin=text)

    def send(self, id: str, *options: str, content: Json = None, to: str = "tracker") -> Outcome:
        return self.start_send(id, *options, content=content, to=to).wait()

    def record(self, id: str) -> Json:
        return self.run("status", id, "--json").json

    def serve(self, *options: str | Path, env: Mapping[str, str] | None = None) -> Serve:
        """Returns once it answers."""
        address = self._ports.address()
        server = Serve(lambda: self.start("serve", "--listen", address, *options, env=env), address,
                       self.ledger.with_name(self.ledger.name + ".token"))
        self._servers.append(server)
        return server

    def proxy(self, upstream: str, *options: str | Path) -> Proxy:
        """Returns once it listens."""
        address = self._ports.address()
        proxy = Proxy(lambda: self.start("proxy", "--upstream", upstream, "--listen", address,
                                         *options), address)
        self._servers.append(proxy)
        return proxy

    def close(self) -> None:
        """Ends what still runs, and fails the test if any process left a sanitizer's report."""
        for server in self._servers:  # Only a clean exit is checked for leaks.
            with suppress(subprocess.TimeoutExpired):
                server.stop()
        for process in self._processes:
            process.kill()
        reports = [path.read_text(errors="replace") for path in self._logs.glob("sanitizer.*")]
        reports += [each.stderr for each in self._processes if "runtime error:" in each.stderr]
        findings = [text for text in reports if "ERROR:" in text or "runtime error:" in text]
        assert not findings, "\n".join(findings)
