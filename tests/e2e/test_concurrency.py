"""Each destination has its own share of a server, and its own line."""
import socket
from pathlib import Path

import pytest

from support import Json, config
from support.ports import HOST, Ports
from support.program import Onceward
from support.serve import Serve
from support.service import Hold, Service
from support.waiting import wait_for


@pytest.fixture
def stall(onceward: Onceward, service: Service) -> Hold:
    hold = Hold(commit_first=False)
    service.script(hold)
    steps = config.step(config.route(service))
    onceward.configure(config.document(
        {"tracker": {**config.destination(steps), "concurrency": 1},
         "other": config.destination(steps)}, limits={"waiting": 3}))
    return hold


def fill_line(server: Serve, stall: Hold) -> None:
    assert server.put("out", wait=0).json["state"] == "in_flight"
    stall.wait_for_request()
    for name in "abc":
        record = server.put(name, wait=0).json
        assert (record["state"], record["attempts"]) == ("queued", [])


def titles(service: Service) -> list[str]:
    return [item["title"] for item in service.effects]


def test_the_line_is_served_in_order_and_delays_no_other_destination(
        onceward: Onceward, service: Service, stall: Hold) -> None:
    server = onceward.serve()
    fill_line(server, stall)
    assert server.put("aside", destination="other").status == 200
    assert server.put("a", wait=0).json["replayed"]
    assert server.act("b", "cancel").json["state"] == "cancelled"
    stall.release()
    assert server.put("c").status == 200
    assert titles(service) == ["aside", "out", "a", "c"]


def test_past_the_line_a_new_operation_is_refused_unrecorded(
        onceward: Onceward, service: Service, stall: Hold) -> None:
    server = onceward.serve()
    fill_line(server, stall)
    refusal = server.put("d")
    assert refusal.status == 503 and "limits.waiting" in refusal.json["detail"]
    onceward.run("status", "d").expect(2)
    stall.release()
    wait_for(lambda: len(service.effects) == 4)
    assert server.put("d").status == 200


def test_a_crash_leaves_those_in_line_free_of_doubt(
        onceward: Onceward, service: Service, stall: Hold) -> None:
    server = onceward.serve()
    fill_line(server, stall)
    server.kill()
    onceward.serve()
    wait_for(lambda: len(service.effects) == 3)
    assert titles(service) == ["a", "b", "c"]
    onceward.run("status", "out").expect(7)


def stalling(silent: str) -> Json:
    """Destinations whose sends never end. Nobody answers at the address `silent`."""
    def of(**route: Json) -> Json:
        return config.destination(config.step({"name": "stalled", "timeout": "5m", **route}))
    return {"http": of(http={"url": f"http://{silent}/"}),
            "dns": of(http={"url": "http://stalled.invalid/"}),
            "impatient": of(http={"url": "http://stalled.invalid/"}, timeout="50ms"),
            "exec": of(exec={"argv": ["sh", "-c", "exec tail --pid=$PPID -f /dev/null"]}),
            "git": {"recipe": "git", "with": {"remote": f"git://{silent}/blog.git",
                                              "url": f"http://{silent}"}},
            "mail": {"recipe": "smtp", "with": {"url": f"smtp://{silent}", "from": "a@mail.test"}}}


def test_no_kind_of_stall_delays_another_destination(onceward: Onceward, service: Service,
                                                     ports: Ports) -> None:
    silent = ports.enter_context(socket.create_server((HOST, 0)))
    stalled = stalling(f"{HOST}:{silent.getsockname()[1]}")
    onceward.configure(config.document(
        {"tracker": config.destination(config.step(config.route(service))),
         **{name: {**each, "concurrency": 4} for name, each in stalled.items()}}))
    env = onceward.preloading("stalled_resolver")
    server = onceward.serve(env=env)
    assert env["LD_PRELOAD"] in Path(f"/proc/{server.process.pid}/maps").read_text()

    content = {"markdown": "M\n", "to": "b@mail.test", "subject": "S", "text": "T"}
    for name in stalled:
        for n in range(5):
            own = {**content, "title": f"T{n}"}
            assert server.put(f"{name}-{n}", own, 0, name, subject=f"s{n}").status == 202
    # A name lookup that is given up must not be waited for either.
    assert "timed out" in server.act("impatient-0", "resume").json["attempts"][0]["detail"]
    assert server.put("aside").status == 200
    for name in "http", "dns", "exec":
        states = [server.record(f"{name}-{n}")["state"] for n in range(5)]
        assert states == ["in_flight"] * 4 + ["queued"]
    assert server.record("git-0")["attempts"] and server.record("mail-0")["attempts"]
    server.kill()
