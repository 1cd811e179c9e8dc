"""A destination's rate, and the pauses that it asks for, hold for all processes together."""
import threading
import time

import pytest

from support import Json, config
from support.program import Onceward
from support.service import Behaviour, Hold, Honest, Service, commit_then_cut, refuse
from support.waiting import wait_for
from support.web import Response


def configure(onceward: Onceward, service: Service, **changes: Json) -> None:
    step = config.step(config.route(service), lookup=config.lookup(service))
    onceward.configure(config.document({"tracker": {**config.destination(step), **changes},
                                        "other": config.destination(step)}))


@pytest.mark.parametrize("write, read", [
    (refuse(429, {"Retry-After": "60"}), None), (refuse(500, {"Retry-After": "60"}), None),
    (commit_then_cut(), refuse(429, {"Retry-After": "60"}))], ids=["throttled", "unknown", "read"])
def test_a_pause_holds_the_whole_destination_and_no_other(
        onceward: Onceward, service: Service, write: Behaviour, read: Behaviour | None) -> None:
    configure(onceward, service)
    service.script(write)
    service.script_reads(*[read] if read else [])
    onceward.send("a", "--wait", "500ms")
    before = len(service.requests)
    record = onceward.send("b", "--wait", "200ms").json
    assert record["state"] == "queued" and "asked for a pause" in record["summary"]
    assert len(service.requests) == before == (2 if read else 1)
    onceward.send("c", to="other").expect(0)


def test_a_line_goes_on_after_the_pause(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, concurrency=2)
    service.script(refuse(429, {"Retry-After": "1"}))
    server = onceward.serve()
    server.put("first", wait=0.2)
    for n in range(20):
        server.put(f"n{n}", wait=0)
    wait_for(lambda: len(service.effects) == 21)
    assert len(service.writes) == 22


def test_no_stretch_has_more_writes_than_the_rate(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, rate={"writes": ["2/1s", "5/h"]})
    times = []

    def note_the_time(honest: Honest) -> Response:
        times.append(time.monotonic())
        return honest()

    service.on_write = note_the_time
    server = onceward.serve()
    began = time.monotonic()
    for name in "abc":
        server.put(name, wait=0)
    for process in [onceward.start_send(name) for name in "de"]:
        process.wait().expect(0)
    wait_for(lambda: len(service.effects) == 5)
    # From the start and not from the first write, which a loaded machine may deliver late.
    assert times[2] - began > 0.99 and times[4] - began > 1.99
    assert "`rate` is used up" in onceward.send("f", "--wait", "200ms").json["summary"]
    assert len(service.writes) == 5


def test_processes_take_turns(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, rate={"at_once": 1})
    alone = threading.Lock()

    def answer_slowly(honest: Honest) -> Response:
        if not alone.acquire(blocking=False):
            return Response(400)
        time.sleep(0.1)
        alone.release()
        return honest()
    service.on_write = answer_slowly
    for process in [onceward.start_send(name) for name in "abcdef"]:
        process.wait().expect(0)


def test_a_dead_sender_keeps_nobody_waiting(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, rate={"at_once": 1})
    service.script(hold := Hold())
    first = onceward.start_send("a")
    hold.wait_for_request()
    assert onceward.send("b", "--wait", "200ms").json["state"] == "queued"
    first.kill()
    onceward.send("b", "--wait", "5s").expect(0)
    hold.release()


@pytest.mark.parametrize("rate", ["80", "0/1m", "80/fortnight", "-1/1m", {"writes": "9999/1h"}])
def test_a_mistaken_rate_is_named(onceward: Onceward, service: Service, rate: Json) -> None:
    configure(onceward, service, rate=rate)
    assert "such as 80/1m" in onceward.run("doctor").expect(2).stderr
