"""The Python decorator, on a server that it starts."""
import asyncio
import functools
import inspect
import logging
import os
import socket
import threading
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, make_dataclass
from http import HTTPStatus
from pathlib import Path
from types import SimpleNamespace
from typing import Any, get_type_hints
from uuid import uuid4

import pytest

from onceward import Client, Denied, Held, NoResult, NotApplied, Refused, Unavailable, guard
from real.proxy import FaultProxy
from support.ports import Ports
from support.program import Onceward
from support.service import Hold
from support.waiting import PATIENCE_SECONDS


class Action:
    """A guarded function that counts its runs, and returns or raises what it is told to."""

    def __init__(self, client: Client, is_async: bool) -> None:
        self.runs = 0
        self._client, self._is_async = client, is_async

    def __call__(self, outcome: object = None, argument: object = "a", **options: Any) -> object:
        self._outcome = outcome

        def act(argument: object) -> object:
            self.runs += 1
            if isinstance(self._outcome, BaseException):
                raise self._outcome
            return self._outcome

        async def act_async(argument: object) -> object:
            return act(argument)

        ignore = ["self", *options.pop("ignore", ())]
        decorate = guard(client=self._client, ignore=ignore, **options)
        if self._is_async:
            return asyncio.run(decorate(act_async)(argument))
        return decorate(act)(argument)


@pytest.fixture(params=["sync", "async"])
def act(client: Client, request: pytest.FixtureRequest) -> Action:
    return Action(client, request.param == "async")


def test_a_repeat_gets_the_same_value(act: Action) -> None:
    values = [None, False, "é\0", 1.0, 0.1 + 0.2, 1e22, 2**70, {"z": [1], "password": "a1"}]
    for number, value in enumerate(values):
        assert act(value, number) is value
        assert repr(act("another", number)) == repr(value)
    assert act.runs == len(values)


def test_a_result_that_cannot_be_kept_is_returned_and_the_call_is_not_repeated(
        act: Action, caplog: pytest.LogCaptureFixture) -> None:
    cycle: list[object] = []
    cycle.append(cycle)
    values = [object(), (1, 2), {1: 2}, float("nan"), HTTPStatus.OK, cycle, "\ud800", 10**5000,
              "x" * (40 << 20)]
    for number, value in enumerate(values):
        caplog.clear()
        assert act(value, number) is value and caplog.records
        with pytest.raises(NoResult):
            act(None, number)
    assert act.runs == len(values)


@pytest.mark.parametrize("error", [TimeoutError("no answer"), SystemExit(), ValueError("\ud800\0")])
def test_an_exception_is_unknown(act: Action, client: Client, error: BaseException) -> None:
    with pytest.raises(type(error)) as raised:
        act(error, id="a")
    assert raised.value is error and client.status("a")["state"] == "unknown"
    for id in "a", "new", None:
        with pytest.raises(Held, match=r"onceward \w+ a\b") as held:
            act(id=id)
        assert (held.value.held_by, act.runs) == ("a", 1)
    assert act("ran", id="b", distinct_from=["a"]) == "ran"


def test_the_command_line_settles_it_as_advised(act: Action, onceward: Onceward) -> None:
    for id in "applied", "not_applied":
        with pytest.raises(TimeoutError):
            act(TimeoutError(), id, id=id)
        onceward.run("resolve", id, id, "--attempt", "1", "--note", "looked")
    with pytest.raises(NoResult):
        act(None, "applied", id="applied")
    assert (act("ran", "not_applied", id="not_applied"), act.runs) == ("ran", 3)


@pytest.mark.parametrize("error, state", [(NotApplied(), "failed"), (Denied("no"), "denied"),
                                          (ConnectionRefusedError(), "failed")])
def test_what_was_not_applied_runs_again(act: Action, client: Client, error: Exception,
                                         state: str) -> None:
    with pytest.raises(type(error)):
        act(error, id="a", not_applied=(ConnectionRefusedError,))
    assert client.status("a")["state"] == state
    assert act("ran", id="a") == "ran"


def test_not_applied_does_not_speak_for_a_function_around_it(act: Action, client: Client) -> None:
    @guard(id="outer", client=client)
    def outer() -> None:
        act(NotApplied(), id="inner")

    with pytest.raises(NotApplied):
        outer()
    assert [client.status(id)["state"] for id in ("inner", "outer")] == ["failed", "unknown"]


def test_bad_arguments_are_refused_before_it_runs(act: Action) -> None:
    for argument in object(), {1: 2}, [float("inf")], b"bytes":
        with pytest.raises(TypeError, match="argument is not JSON"):
            act(None, argument)
    with pytest.raises(TypeError, match="id must be a string"):
        act(id=lambda: None)
    with pytest.raises(Refused, match="an id is"):
        act(id="")
    assert act.runs == 0
    act(id="a")
    with pytest.raises(Refused) as refused:
        act(None, "other", id="a")
    assert (refused.value.code, act.runs) == ("id_reused", 1)


def test_each_spelling_of_the_arguments_is_one_call(client: Client) -> None:
    sent = []

    class Mailer:
        @guard(ignore=["context"], client=client)
        def send(self, context: object, to: str, urgent: bool = False, **headers: str) -> None:
            sent.append((to, urgent))

    Mailer().send(object(), "ops", a="1", b="2")
    Mailer().send(object(), "ops", False, b="2", a="1")
    Mailer().send(to="ops", context=None, a="1", b="2")
    Mailer().send(object(), "ops", True, a="1", b="2")
    assert sent == [("ops", False), ("ops", True)]


def test_it_looks_like_the_function_and_its_id_comes_from_the_arguments(client: Client) -> None:
    async def refund(order: int, reason: str = "late") -> int:
        """Refunds an order."""
        return order

    guarded = guard(id=lambda reason, order: f"{order}-{reason}", client=client)(refund)
    looks: list[Callable[[Any], object]] = [inspect.signature, inspect.getdoc, get_type_hints,
                                            inspect.iscoroutinefunction, lambda f: f.__name__]
    assert [look(guarded) for look in looks] == [look(refund) for look in looks]
    assert asyncio.run(guarded(7)) == 7 and client.status("7-late")["complete"]


def test_what_cannot_be_guarded_is_refused(client: Client) -> None:
    def lines() -> Iterator[str]:
        yield ""

    async def stream() -> AsyncIterator[str]:
        yield ""

    for function in lines, stream, lambda: None:
        with pytest.raises(TypeError, match="generator|no name"):
            guard(function)
    with pytest.raises(TypeError, match="ordr"):
        guard(id=lambda ordr: "a", name="a")(lambda order: None)
    lazy: Callable[[], object] = guard(id="a", name="a", client=client)(lambda: lines())
    with pytest.raises(TypeError, match="before its work was done"):
        lazy()
    assert client.status("a")["state"] == "unknown"


def test_threads_share_one_run_and_one_server(client: Client) -> None:
    began, may_end = threading.Semaphore(0), threading.Event()

    def slow() -> int:
        began.release()
        may_end.wait(PATIENCE_SECONDS)
        return threading.get_ident()

    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(guard(client=client, wait=PATIENCE_SECONDS)(slow)) for _ in range(8)]
        assert began.acquire(timeout=PATIENCE_SECONDS)
        with pytest.raises(Held) as held:
            guard(client=client, wait=0.05)(slow)()
        may_end.set()
        assert len({call.result() for call in calls}) == 1 and held.value.state == "in_flight"


def test_a_cancelled_function_is_unknown(client: Client) -> None:
    @guard(id="a", client=client)
    async def cancelled() -> None:
        task = asyncio.current_task()
        assert task and task.cancel()
        await asyncio.sleep(PATIENCE_SECONDS)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())
    assert client.status("a")["state"] == "unknown"


def test_a_cancellation_before_it_began_frees_the_id(onceward: Onceward, ports: Ports) -> None:
    onceward.configure({"destinations": {}})
    server = onceward.serve()
    with FaultProxy(ports, server.url) as network:
        network.script(hold := Hold())
        client = Client(network.url)

        @guard(id="a", client=client)
        async def never() -> None:
            pytest.fail("it ran")

        async def cancel() -> None:
            task = asyncio.create_task(never())
            await asyncio.to_thread(hold.wait_for_request)
            task.cancel()

        asyncio.run(cancel())
        hold.release()
        server.wait_for_state("a", "failed")
        client.close()


def test_a_cancellation_on_its_own_server_leaves_no_doubt(client: Client) -> None:
    @guard(client=client)
    async def act(name: str) -> str:
        return name

    async def cancel_and_repeat() -> None:
        await act("warm")
        task = asyncio.ensure_future(act("a"))
        await asyncio.sleep(0)  # It has asked by now, and has no answer yet.
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() and await act("a") == "a"
        assert client._server
        client._server.kill()
        client._server.wait()
        assert await act("b") == "b"

    asyncio.run(cancel_and_repeat())


def test_a_forked_child_has_its_own_server_and_does_not_report_for_its_parent(
        client: Client) -> None:
    @guard(id="parent", client=client)
    def fork() -> int:
        if pid := os.fork():
            return os.waitpid(pid, 0)[1]
        assert not client._idle and not client._server
        guard(id="child", client=client)(os.getcwd)()
        raise NotApplied

    parent = os.getpid()
    try:
        assert fork() == 0
    finally:
        if os.getpid() != parent:
            os._exit(0)
    assert [client.status(id)["state"] for id in ("child", "parent")] == ["saved", "saved"]


@pytest.mark.parametrize("answer, is_whole", [
    (b'Transfer-Encoding: chunked\r\n\r\n5\r\n{"id"\r\n5;x\r\n:"a"}\r\n0\r\n\r\n', True),
    (b'Connection: close\r\n\r\n{"id":"a"}', True),
    (b'Content-Length: 11\r\n\r\n{"id":"a"}', False),
    (b"Content-Length: 6\r\n\r\n<html>", False)])
def test_answers_as_a_proxy_may_frame_them(answer: bytes, is_whole: bool) -> None:
    def serve() -> None:
        with listener, listener.accept()[0] as peer:
            peer.recv(4096)
            listener.close()
            peer.sendall(b"HTTP/1.1 200 OK\r\n" + answer)

    listener = socket.create_server(("127.0.0.1", 0))
    client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}", patience=0)
    threading.Thread(target=serve, daemon=True).start()
    if is_whole:
        assert client.status("a")["id"] == "a"
    else:
        pytest.raises(Unavailable, client.status, "a")
    client.close()


def test_another_object_or_closure_is_not_given_the_first_ones_value(client: Client) -> None:
    class Account:
        def __init__(self, id: int) -> None:
            self.id, self.payments = id, 0

        @guard(client=client)
        def pay(self, amount: int) -> int:
            self.payments += 1
            return self.id

    def mailer(to: str, **options: Any) -> Callable[[str], str]:
        @guard(client=client, **options)
        def send(text: str) -> str:
            return to
        return send

    account = Account(7)
    assert [account.pay(5), account.pay(5), Account(7).pay(5)] == [7, 7, 7]
    assert [mailer("ann")("hi"), mailer("ann")("hi")] == ["ann", "ann"]
    with pytest.raises(Held, match="another object, closure or program"):
        Account(8).pay(5)
    with pytest.raises(Held):
        mailer("bob")("hi")
    assert [mailer(to, ignore=["to"])("bye") for to in ("ann", "bob")] == ["ann", "ann"]


def test_no_field_keeps_an_object_from_repeating_its_call(client: Client) -> None:
    class Unbound:
        __slots__ = ()

        def __getattr__(self, name: str) -> None:
            raise RuntimeError(name)

    @dataclass(slots=True)
    class Service:
        parts: object
        count: int = 0

        @guard(client=client)
        def go(self) -> int:
            self.count += 1
            return self.count

    parts = [Unbound(), weakref.proxy(Service), 10**5000, logging.getLogger("service")]
    service = Service(parts)
    assert [service.go(), service.go()] == [1, 1]
    logging.getLogger("another")
    assert Service(parts).go() == 1 == service.count


def test_a_captured_variable_may_come_to_hold_another_object(client: Client) -> None:
    user = {"id": 1}

    @guard(client=client)
    def send() -> int:
        return user["id"]

    assert send() == 1
    user = {"id": 2}
    with pytest.raises(Held):
        send()


def test_a_long_answer_arrives_whole(act: Action) -> None:
    value = "é\r\n\r\n" * 200_000
    assert [act(value), act("another"), act("another")] == [value] * 3


def test_a_closure_repeats_its_own_call_whatever_it_has_noted(client: Client) -> None:
    def mailer(to: list[str]) -> Callable[[], int]:
        sent: list[object] = [to]
        sent.append(sent)

        @guard(client=client)
        def send() -> int:
            sent.append(1)
            return len(sent)
        return send

    to_ann = mailer(["ann"])
    assert [to_ann(), to_ann(), mailer(["ann"])()] == [3, 3, 3]
    with pytest.raises(Held):
        mailer(["bob"])()


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize("field, values", [
    ("to", ("ann", "bob")), ("pk", (1, 2)), ("orderId", (1, 2)), ("key", (uuid4(), uuid4())),
    ("file", (Path("a"), Path("b"))), ("status", (HTTPStatus.OK, HTTPStatus.GONE)),
    ("amount", (5, 7.5)), ("cc", (["ann"], ["bob"])), ("tags", ({"a"}, {"b"})),
    ("order", ({"lines": [{"count": 1}]}, {"lines": [{"count": 2}]})),
    ("user", (SimpleNamespace(name="ann"), SimpleNamespace(name="bob"))),
    ("api", (SimpleNamespace(_key="a"), SimpleNamespace(_key="b"))),
    ("seats", (range(1), range(2))), ("pairs", ({(1, 2): 0}, {(1, 3): 0}))])
def test_what_tells_objects_apart(client: Client, slots: bool, field: str,
                                  values: tuple[object, object]) -> None:
    def send(self: object, subject: object = None) -> int:
        return 1

    def captor(mail: object) -> Callable[[], int]:
        return guard(name="closure", client=client)(lambda: send(mail))

    kind = make_dataclass("Mail", [field], slots=slots, namespace={
        "send": guard(client=client)(send), "__call__": send})
    ways: list[Callable[[object], object]] = [
        lambda value: kind(value).send(),
        lambda value: guard(name="object", client=client)(kind(value))(),
        lambda value: guard(name="bound", client=client)(functools.partial(kind(value).__call__))(),
        lambda value: captor(kind(value))(),
        lambda value: guard(name="partial", client=client)(functools.partial(send, value))()]
    for call in ways:
        assert call(values[0]) == call(values[0]) == 1
        with pytest.raises(Held):
            call(values[1])
