"""Each door under each fault, at every point. Effects are counted at the destination."""
from collections.abc import Callable

import pytest

from crash.callers import (Caller, Function, HttpCaller, Proxy, Publish, PublishToSite, Run, Send,
                           Serve, Wrap, WrapUrl)
from crash.loop import Broken, run_loop
from crash.machine import Call, Fault, Machine
from support.ports import Ports
from support.program import Onceward

DOORS: list[type[Caller]] = [Send, Publish, PublishToSite, Serve, Proxy, Wrap, WrapUrl, Run,
                             Function]


def every_point(fault: Fault) -> Callable[[Call], bool]:
    return lambda call: call.is_on_ledger or not fault.errno


def main_points(fault: Fault) -> Callable[[Call], bool]:
    """Each call but the writes, and for errors the first write of each commit."""
    if fault.errno:
        return lambda call: call.is_on_ledger and (call.kind == "sync" or not call.is_like_the_last)
    if fault is Fault.TORN_POWER_CUT:
        return lambda call: call.kind == "sync"
    return lambda call: call.kind != "write"


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A quick run leaves out the pairs that differ little from another."""
    if "fault" in metafunc.fixturenames:
        metafunc.parametrize("door, fault", [
            pytest.param(door, fault, id=f"{door.__name__}-{fault.value}")
            for door in DOORS for fault in Fault
            if metafunc.config.getoption("thorough") or not (
                fault is Fault.DEAD_DISK
                or door is WrapUrl and fault is not Fault.POWER_CUT
                or door is PublishToSite and fault not in (Fault.KILL, Fault.POWER_CUT)
                or door in (Run, Function) and fault not in (Fault.POWER_CUT, Fault.IO_ERROR))])


def test_a_fault_at_each_point(onceward: Onceward, ports: Ports, machine: Machine,
                               request: pytest.FixtureRequest, door: type[Caller],
                               fault: Fault) -> None:
    is_thorough = request.config.getoption("thorough") or (door, fault) == (Send, Fault.IO_ERROR)
    aim = every_point if is_thorough else main_points
    struck = run_loop(door(onceward, ports, machine), fault, aim(fault))
    request.node.user_properties.append(("report", f"{door.__name__}, {fault.value}: "
                                                   f"{len(struck)} points"))
    # Else the shim no longer sees what the program does.
    assert [str(call) for call in struck].count("sync ledger.db-wal") >= 2
    if fault in (Fault.KILL, Fault.POWER_CUT):
        kinds = {call.kind for call in struck}
        assert "send" in kinds
        assert "answer" in kinds or not issubclass(door, HttpCaller)


@pytest.mark.parametrize("door", [Send, Publish, Serve, Proxy, Wrap, WrapUrl, Run, Function])
def test_the_loop_fails_if_syncs_do_nothing(
        onceward: Onceward, ports: Ports, machine: Machine, door: type[Caller]) -> None:
    machine.ignores_syncs = True
    with pytest.raises(Broken, match="a second effect|was lost"):
        run_loop(door(onceward, ports, machine), Fault.POWER_CUT, main_points(Fault.POWER_CUT))
