"""Programs in both languages: their server's life, a bad network, and the client."""
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import permutations
from collections.abc import Iterator
from pathlib import Path

import pytest

from real.proxy import FaultProxy
from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import ROOT, Onceward
from support.service import Service, accept, commit_then_cut, cut, refuse
from support.waiting import PATIENCE_SECONDS

# Each says "ran", and returns once it has read a line or has had a Ctrl-C.
GUARDED = {"python": """
import onceward, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts deaf to it.
@onceward.guard(id="a", name="act", client=onceward.Client(patience=1))
def act():
    try:
        print("ran", flush=True)
        sys.stdin.readline()
    except KeyboardInterrupt:
        pass
    return "value"
print(act())
""", "node": """
import { Client, guard } from "onceward";
const act = () => new Promise((resolve) => {
  process.on("SIGINT", resolve).stdin.on("data", resolve).on("end", resolve);
  console.log("ran");
}).then(() => (process.stdin.destroy(), "value"));
console.log(await guard("act", act, { id: "a", client: new Client({ patienceMs: 1000 }) })());
"""}

SUBMITS = {"python": """
import json, onceward
client = onceward.Client()
first = client.submit("a:1", "tracker", {"title": "Disk is full"})
ended = client.submit("a:2", "tracker", {"title": "Refused"}, subject="disk")
try:
    client.submit("a:1", "tracker", {"title": "Other words"})
except onceward.Refused as refused:
    page = client.list(state="failed", own=True)
    print(json.dumps([first, ended, refused.code, client.status("a:1"), page]))
""", "node": """
import { Client } from "onceward";
const client = new Client();
const submit = (id, title, subject) =>
  client.submit(id, { destination: "tracker", content: { title }, subject });
console.log(JSON.stringify([
  await submit("a:1", "Disk is full"), await submit("a:2", "Refused", "disk"),
  await submit("a:1", "Other words").catch((refused) => refused.code),
  await client.status("a:1"), await client.list({ state: "failed", own: true })]));
"""}


class Program:
    def __init__(self, language: str, onceward: Onceward) -> None:
        self._language, self._onceward = language, onceward
        self.started: list["subprocess.Popen[str]"] = []
        (onceward.folder / "node_modules").mkdir()
        (onceward.folder / "node_modules" / "onceward").symlink_to(ROOT)

    def start(self, sources: dict[str, str] = GUARDED, **env: str) -> "subprocess.Popen[str]":
        words = ([sys.executable, "-c"] if self._language == "python"
                 else [str(shutil.which("node")), "--input-type=module", "-e"])
        self.started.append(subprocess.Popen(
            [*words, sources[self._language]], env={**self._onceward.env, **env}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            start_new_session=True))
        return self.started[-1]

    def start_running(self) -> tuple["subprocess.Popen[str]", int]:
        """Also gives its server's process id."""
        process = self.start()
        assert process.stdout and process.stdout.readline() == "ran\n"
        return process, int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())

    def run(self, sources: dict[str, str] = GUARDED, **env: str) -> Outcome:
        return finish(self.start(sources, **env))


def finish(process: "subprocess.Popen[str]") -> Outcome:
    """A server shares the program's standard error, so this returns only once both have ended."""
    stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
    return Outcome(process.returncode, stdout, stderr)


@pytest.fixture(params=["python", "node"])
def program(request: pytest.FixtureRequest, onceward: Onceward) -> Iterator[Program]:
    made = Program(request.param, onceward)
    yield made
    for process in made.started:
        process.kill()


@pytest.fixture
def network(onceward: Onceward, service: Service, ports: Ports) -> Iterator[FaultProxy]:
    token = "the-token-of-a-program"
    onceward.configure({**config.tracker(config.route(service)),
                        "callers": {"bot": {"token": token, "may": ["tracker", "functions"]}}})
    with FaultProxy(ports, onceward.serve().url) as proxy:
        onceward.env.update(ONCEWARD_URL=proxy.url, ONCEWARD_TOKEN=token)
        yield proxy


def test_a_second_process_replays_and_no_server_is_left(program: Program) -> None:
    outcomes = [program.run().expect(0) for _ in range(2)]
    assert [each.stdout + each.stderr for each in outcomes] == ["ran\nvalue\n", "value\n"]


def test_another_script_is_not_given_the_first_ones_value(onceward: Onceward) -> None:
    source = "import onceward\n@onceward.guard\ndef send(): return __file__\nprint(send())"
    outcomes = [subprocess.run([sys.executable, onceward.write(name, source)], env=onceward.env,
                               capture_output=True, text=True) for name in ("a.py", "a.py", "b.py")]
    assert [each.returncode for each in outcomes] == [0, 0, 1] and "Held" in outcomes[2].stderr


@pytest.mark.parametrize("ways", permutations(
    [["-m", "shop.mail"], ["shop/mail.py"], ["-c", "import shop.mail"],
     ["-c", "import sys; sys.path.append('shop'); import mail"]], 2))
def test_a_module_is_the_same_however_it_is_started(onceward: Onceward,
                                                    ways: list[list[str]]) -> None:
    onceward.write("shop/mail.py",
                   "import onceward\n@onceward.guard\ndef send(): print('ran')\nsend()")
    assert [subprocess.check_output([sys.executable, *way], env=onceward.env, cwd=onceward.folder)
            for way in ways] == [b"ran\n", b""]


def test_a_method_that_may_be_anothers_is_held_however_it_is_started(onceward: Onceward) -> None:
    onceward.write("mail.py", """import onceward
class Mail:
    @onceward.guard
    def send(self): print("ran")
mail = Mail()
mail.sender = __name__
mail.send()""")
    first, second = (subprocess.run([sys.executable, *way], env=onceward.env, cwd=onceward.folder,
                                    capture_output=True, text=True)
                     for way in (["mail.py"], ["-c", "import mail"]))
    assert first.stdout + second.stdout == "ran\n" and "Held" in second.stderr


def test_a_script_may_share_a_name_with_what_it_imports(onceward: Onceward) -> None:
    source = "import onceward\n@onceward.guard\ndef send(): return __name__\nprint(send())"
    onceward.write("mail.py", source)
    script = onceward.write("a.py", source + "\nimport mail")
    printed = subprocess.check_output([sys.executable, script], env=onceward.env)
    assert printed == b"__main__\nmail\n"


def test_a_spawned_child_is_the_same_script(onceward: Onceward) -> None:
    script = onceward.write("a.py", """import multiprocessing, onceward, os
@onceward.guard
def pid(): return os.getpid()
if __name__ == "__main__":
    assert pid() == multiprocessing.get_context("spawn").Pool(1).apply(pid)
""")
    subprocess.run([sys.executable, script], env=onceward.env, check=True)


def test_dropping_a_configuration_frees_no_id(program: Program, onceward: Onceward) -> None:
    program.run(ONCEWARD_CONFIG=str(onceward.write("tools.yaml", "limits: {}\n"))).expect(0)
    assert program.run().expect(0).stdout == "value\n"


def test_a_new_configuration_frees_no_id(program: Program, onceward: Onceward) -> None:
    program.run().expect(0)
    path = onceward.write("tools.yaml", "limits: {}\n")
    outcome = program.run(ONCEWARD_CONFIG=str(path))
    assert "ran" not in outcome.stdout and "another ledger" in outcome.stderr


def test_a_program_that_is_killed_leaves_it_unknown(program: Program) -> None:
    process, _ = program.start_running()
    process.kill()
    finish(process)
    repeat = program.run().expect(1)
    assert repeat.stdout == "" and "Held" in repeat.stderr and "resolve a" in repeat.stderr


def test_the_server_outlives_a_ctrl_c(program: Program) -> None:
    process, server = program.start_running()
    assert os.getsid(server) != process.pid  # Or a new one would only hide its death.
    os.killpg(process.pid, signal.SIGINT)
    process.wait(PATIENCE_SECONDS)
    assert finish(process).expect(0).stdout == program.run().stdout == "value\n"


def test_a_server_that_dies_is_started_again_for_the_report(program: Program) -> None:
    process, server = program.start_running()
    os.kill(server, signal.SIGKILL)
    assert finish(process).expect(0).stdout == program.run().stdout == "value\n"


def test_without_onceward_it_does_not_run(program: Program, onceward: Onceward,
                                          ports: Ports) -> None:
    onceward.configure("no: such key")
    rows: dict[str, dict[str, str]] = {
        "make install": {"PATH": str(onceward.temporary)}, "onceward.yaml": {},
        "does not answer": {"ONCEWARD_URL": f"http://{ports.address()}"},
        "http://HOST:PORT": {"ONCEWARD_URL": "localhost"}}
    for words, env in rows.items():
        outcome = program.run(GUARDED, **env).expect(1)
        assert outcome.stdout == "" and "Unavailable" in outcome.stderr and words in outcome.stderr


def test_a_lost_report_is_repeated(program: Program, network: FaultProxy) -> None:
    network.script(cut(), accept(), cut(), refuse(503), commit_then_cut())
    assert [program.run().expect(0).stdout for _ in range(2)] == ["ran\nvalue\n", "value\n"]


def test_the_value_is_returned_though_no_report_arrives(program: Program,
                                                        network: FaultProxy) -> None:
    network.script(accept())
    network.on_write = cut()
    outcome = program.run().expect(0)
    assert outcome.stdout == "ran\nvalue\n" and "could not report" in outcome.stderr


def test_a_submission_survives_a_lost_answer(program: Program, network: FaultProxy,
                                             service: Service) -> None:
    network.script(commit_then_cut())
    service.script(accept(), refuse(422))
    answers: Json = json.loads(program.run(SUBMITS).expect(0).stdout)
    first, ended, code, status, page = answers
    assert (first["state"], first["replayed"], status["state"]) == ("saved", True, "saved")
    assert (ended["state"], ended["subject"], code) == ("failed", "disk", "id_reused")
    assert [record["id"] for record in page["operations"]] == ["a:2"]
    assert len(service.effects) == 1
