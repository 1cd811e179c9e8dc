"""A caller for each door. It wants one thing done, and asks again in each life of the program."""
import json
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from unittest.mock import patch

from crash.destinations import ARTICLE, BODY, Blog, Tracker, settle
from crash.disk import Image
from crash.machine import LEDGER, Machine
from onceward import Client, Held, Unavailable, guard
from support import Json, config
from support.mcp_client import MODERN, about, text
from support.mcp_remote import RemoteServer
from support.mcp_server import ToolServer
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.waiting import PATIENCE_SECONDS, wait_for
from support.web import Response, fetch


@dataclass(frozen=True)
class Answer:
    state: str
    replayed: bool


class Caller:
    goal = "saved"
    can_look = False  # Then no doubt may be left in the end.
    starts_with_ledger = True
    relays = False  # It passes on the service's answer, even if the disk cannot record it.

    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        self.onceward = onceward
        self.machine = machine

    def configuration(self) -> Json:
        return {"destinations": {}}

    def files(self) -> Image:
        document = {"ledger": LEDGER, "retry": config.QUICK_RETRY, **self.configuration()}
        return {"onceward.yaml": json.dumps(document).encode(), "article.md": ARTICLE.encode()}

    def reset(self) -> None:
        """Makes the destination as new."""
        raise NotImplementedError

    def effects(self) -> dict[str, int]:
        """For each state, how often the destination has had the effect that it stands for."""
        raise NotImplementedError

    @contextmanager
    def life(self) -> Iterator[None]:
        yield

    def is_running(self) -> bool:
        return False

    def ask(self) -> Answer | None:
        """None if the program died, or said that its ledger does not work."""
        raise NotImplementedError

    def check_refusal(self, words: str) -> None:
        strike = self.machine.strike
        assert strike and strike.hit and strike.fault.errno, f"refused with no cause: {words}"
        assert "ledger" in words, f"the refusal does not name its cause: {words}"

    def check_exit(self, outcome: Outcome, *statuses: int) -> bool:
        """Whether it ended with one of these. Any other end must be the fault's doing."""
        if outcome.status == 1:
            self.check_refusal(outcome.output)
        elif not (outcome.status == -signal.SIGKILL and self.machine.has_crashed):
            assert outcome.status in statuses, f"exit status {outcome.status}: {outcome.output}"
        return outcome.status in statuses

    def run(self, *arguments: str) -> Answer | None:
        outcome = self.onceward.run(*arguments, "--id", "a", "--json")
        if not self.check_exit(outcome, 0, 6, 7):
            return None
        return Answer(outcome.json["state"], outcome.json["replayed"])


class TrackerCaller(Caller):
    """By default with no contract and no lookup, so that the ledger alone prevents a repeat."""

    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self.tracker = ports.enter_context(Tracker(ports))

    def configuration(self) -> Json:
        return config.tracker(config.route(self.tracker))

    def reset(self) -> None:
        self.tracker.reset()

    def effects(self) -> dict[str, int]:
        return {"saved": len(self.tracker.settled_effects())}


class Send(TrackerCaller):
    starts_with_ledger = False

    def ask(self) -> Answer | None:
        return self.run("send", "tracker", "--content", '{"title": "a"}')


class Publish(Caller):
    """Two steps that are not safe to repeat, and the reader's checks."""

    goal = "publicly_verified"
    can_look = True

    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self.blog = ports.enter_context(Blog(ports))

    def configuration(self) -> Json:
        return {"destinations": {"blog": self.blog.destination()}}

    def reset(self) -> None:
        self.blog.reset()

    def effects(self) -> dict[str, int]:
        steps = [effect["step"] for effect in self.blog.settled_effects()]
        return {"saved": steps.count("draft"), "delivery_started": steps.count("release"),
                "publicly_verified": steps.count("release")}

    def ask(self) -> Answer | None:
        return self.run("publish", "article.md")


class PublishToSite(Caller):
    """The destination is on the disk that loses power."""

    goal = "publicly_verified"
    can_look = True

    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self._site = config.site(ports)

    def configuration(self) -> Json:
        return {"destinations": {"site": self._site}}

    def reset(self) -> None:
        """Loading the disk has done it."""

    def effects(self) -> dict[str, int]:
        def has(name: str, words: str) -> bool:
            path: Path = self.onceward.folder / name
            return path.is_file() and words in path.read_text()
        is_built = has("public/article/index.html", BODY) and has("public/index.html", "article/")
        return {"saved": has("content/article.md", BODY), "delivery_started": is_built,
                "publicly_verified": is_built}

    def ask(self) -> Answer | None:
        return self.run("publish", "article.md")


class HttpCaller(TrackerCaller):
    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self.address = ports.address()

    @contextmanager
    def listening(self, *arguments: str) -> Iterator[None]:
        process = self._process = self.onceward.start(*arguments, "--listen", self.address)
        while process.running and "listening on" not in process.stderr:
            time.sleep(0.003)
        yield
        self.check_exit(process.stop(), 0)

    def is_running(self) -> bool:
        return self._process.running

    def request(self, method: str, path: str, body: Json, **headers: str) -> Response | None:
        try:
            response = fetch(method, f"http://{self.address}{path}", body, headers)
        except (ConnectionError, HTTPException):
            return None
        if response.status == 503:
            self.check_refusal(response.text)
            return None
        return response


class Serve(HttpCaller):
    can_look = True

    def configuration(self) -> Json:
        lookup = config.lookup(self.tracker, paging="none", absence_is_proof_after="1ms")
        return config.tracker(config.route(self.tracker), lookup=lookup)

    @contextmanager
    def life(self) -> Iterator[None]:
        with self.listening("serve"):
            yield

    def ask(self) -> Answer | None:
        response = self.request("PUT", "/v1/operations/a?wait=60",
                                {"destination": "tracker", "content": {"title": "a"}})
        return Answer(response.json["state"], response.json["replayed"]) if response else None


class Proxy(HttpCaller):
    relays = True

    @contextmanager
    def life(self) -> Iterator[None]:
        with self.listening("proxy", "--upstream", self.tracker.url):
            yield

    def ask(self) -> Answer | None:
        response = self.request("POST", "/items", {"title": "a"}, **{"Idempotency-Key": "a"})
        if not response:
            return None
        if response.status == 201:
            return Answer("saved", response.header("Idempotent-Replayed") == "true")
        return Answer({"outcome_unknown": "unknown", "in_flight": "in_flight"}[
            response.json["code"]], replayed=response.status == 409)


class Function(HttpCaller):
    """The Python library, in a program that is on another machine and so does not crash."""

    relays = True

    @contextmanager
    def life(self) -> Iterator[None]:
        self._client = Client(f"http://{self.address}", patience=0)
        with self.listening("serve"), closing(self._client):
            yield

    def ask(self) -> Answer | None:
        @guard(id="a", name="create", wait=0, client=self._client)
        def create() -> int:
            fetch("POST", self.tracker.url + "/items", {"title": "a"})
            return now

        now = time.monotonic_ns()
        try:
            with patch("onceward.functions._log.warning") as could_not_report:
                made_at = create()
        except Held as held:
            return Answer(str(held.state), replayed=True)
        except Unavailable as error:
            if "status 503" in str(error):
                self.check_refusal(str(error))
            return None
        return None if could_not_report.called else Answer("saved", replayed=made_at != now)


class Run(Caller):
    """The command adds a line to a file on another disk."""

    relays = True

    def reset(self) -> None:
        self._lines = self.onceward.temporary / "lines"
        self._lines.write_text("")

    def effects(self) -> dict[str, int]:
        return {"saved": len(self._lines.read_text().splitlines())}

    def ask(self) -> Answer | None:
        now = str(time.monotonic_ns())
        outcome = self.onceward.run("run", "--id", "a", "--", "sh", "-c",
                                    f"echo >> {self._lines}; echo $NOW", env={"NOW": now})
        if not self.check_exit(outcome, 0, 7):
            return None
        if "could not be recorded" in outcome.stderr:
            self.check_refusal(outcome.stderr)
            return None
        assert outcome.status or outcome.stdout.strip().isdigit(), "its output was lost"
        return Answer("unknown" if outcome.status else "saved", now not in outcome.stdout)


class Wrap(Caller):
    """As a model would, it calls again until it hears of success, and then only asks about it."""

    relays = True

    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self.server = ToolServer()
        ports.callback(self.server.close)
        self._heard_of: str | None = None

    def configuration(self) -> Json:
        return {"wrap": {"notes": {"add": {"subject": ["text"]}}}}

    def reset(self) -> None:
        self.server.notes.clear()
        self._heard_of = None

    def effects(self) -> dict[str, int]:
        return {"saved": self.server.notes.count("milk")}

    @contextmanager
    def life(self) -> Iterator[None]:
        with subprocess.Popen([str(self.onceward.path), "wrap", "--name", "notes", *self.way()],
                              cwd=self.onceward.folder, env=self.onceward.env, bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as self._process:
            if not self.server.notes:  # That a call was heard is written with no sync of its own.
                self._call("add", text="tea")
            yield
            errors = self._process.communicate(timeout=PATIENCE_SECONDS)[1].decode()
        self.check_exit(Outcome(self._process.returncode, "", errors), 0)
        self.settle()

    def way(self) -> list[str]:
        return ["--", "env", "--unset=LD_PRELOAD", *self.server.command]

    def settle(self) -> None:
        """Returns once the server has dealt with all that was sent."""
        wait_for(lambda: all(life.input.closed for life in self.server.lives), "the server's end")

    def is_running(self) -> bool:
        return self._is_running

    def ask(self) -> Answer | None:
        result = (self._call("onceward_status", id=self._heard_of) if self._heard_of
                  else self._call("add", text="milk"))
        if not result:
            return None
        if "has had no call" in text(result):
            return Answer("forgotten", replayed=False)
        if "_meta" not in result or "cannot be read now" in text(result):
            self.check_refusal(text(result))
            return None
        if "held_by" in about(result):
            return Answer("in_flight" if "still running" in text(result) else "unknown", True)
        if not result.get("isError"):
            self._heard_of = about(result)["id"]
        return Answer(about(result)["state"], about(result)["replayed"])

    def _call(self, tool: str, **arguments: str) -> Json:
        assert self._process.stdin and self._process.stdout
        request = {"jsonrpc": "2.0", "id": time.monotonic_ns(), "method": "tools/call",
                   "params": {"name": tool, "arguments": arguments, "_meta": MODERN}}
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
        line = self._process.stdout.readline()
        self._is_running = bool(line)
        return json.loads(line)["result"] if line else None


class WrapUrl(Wrap):
    def __init__(self, onceward: Onceward, ports: Ports, machine: Machine) -> None:
        super().__init__(onceward, ports, machine)
        self.remote = ports.enter_context(RemoteServer(ports))
        self.remote.notes = self.server.notes

    def way(self) -> list[str]:
        return ["--url", self.remote.endpoint, "--guard", "add"]

    def settle(self) -> None:
        settle(self.remote)
