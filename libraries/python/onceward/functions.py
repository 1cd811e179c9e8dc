"""The decorator: it asks onceward, runs the function if told to, and reports."""
import functools
import inspect
import logging
import os
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast, overload
from urllib.parse import quote

from .client import Client
from .connection import Connection
from .errors import Denied, Error, Held, NoResult, NotApplied, Refused
from .identity import identifier, is_exactly, is_json, names_of

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_log = logging.getLogger("onceward")
_default_client = Client()


@overload
def guard(function: F, /) -> F: ...


@overload
def guard(*, id: str | Callable[..., str] | None = ..., name: str | None = ...,
          ignore: Collection[str] = ..., not_applied: tuple[type[BaseException], ...] = ...,
          distinct_from: Collection[str] = ..., wait: float = ..., timeout: str = ...,
          repeat_window: str = ..., client: Client | None = ...) -> Callable[[F], F]: ...


def guard(function: Callable[..., Any] | None = None, /, *,
          id: str | Callable[..., str] | None = None, name: str | None = None,
          ignore: Collection[str] = (), not_applied: tuple[type[BaseException], ...] = (),
          distinct_from: Collection[str] = (), wait: float = 10, timeout: str = "5m",
          repeat_window: str = "10m", client: Client | None = None) -> Any:
    """Makes a repeat of a call return the first one's value, or raise `Held` while that is unknown.

    id: the call's id, or a function that makes it from the parameters that it names. With none,
        the same arguments are a repeat for `repeat_window`.
    name: the function's name in the ledger; by default its module's and its own.
    ignore: parameters that are no part of the call, or captured variables that are not.
    not_applied: exceptions that prove, like `NotApplied`, that nothing was done.
    distinct_from: ids of unknown operations that this call does not repeat.
    wait: how many seconds a repeat waits for a call that is still running.
    timeout: after how long a call that has not reported is unknown. It is not interrupted.
    """
    def decorate(function: F) -> F:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a generator cannot be guarded; guard the function that consumes it")
        names = {"name": name} if name else names_of(function)
        fixed = {**names, "timeout": timeout, "repeat_window": repeat_window,
                 "distinct_from": list(distinct_from)}
        identify = identifier(function, id, ignore, not name)

        def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
            return _Call(client or _default_client, {**fixed, **identify(args, kwargs)},
                         not_applied, time.monotonic() + wait, os.getpid())

        def guarded(*args: Any, **kwargs: Any) -> Any:
            return _run(call(args, kwargs), lambda: function(*args, **kwargs))

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            return await _run_async(call(args, kwargs), lambda: function(*args, **kwargs))

        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return cast(F, functools.wraps(function)(guarded_async if is_async else guarded))

    return decorate if function is None else decorate(function)


@dataclass
class _Call:
    client: Client
    request: dict[str, Any]
    not_applied: tuple[type[BaseException], ...]
    waits_until: float
    pid: int
    go: dict[str, Any] | None = None
    began_at: float = 0
    replay: Any = None

    def ask(self, begun: Connection | None = None) -> bool:
        """False if it should be asked again, since an earlier call is still running."""
        try:
            answer = self.client._request("POST", "/v1/calls", self.request, begun)[1]
        except Held as held:
            if held.state == "in_flight" and time.monotonic() < self.waits_until:
                return False
            raise
        if answer["decision"] == "go":
            self.go, self.began_at = answer, time.perf_counter()
        elif "result" in answer:
            self.replay = answer["result"]
        else:
            raise NoResult(answer["id"])
        return True

    def outcome_of(self, error: BaseException) -> dict[str, Any]:
        outcome = "not_applied" if isinstance(error, self.not_applied) else "unknown"
        if isinstance(error, NotApplied):
            # It speaks for the innermost guarded function. One around that may have done more.
            if error._reported_at < self.began_at:
                outcome = "denied" if isinstance(error, Denied) else "not_applied"
            error._reported_at = time.perf_counter()
        return {"outcome": outcome, "detail": _describe(error)}

    def report_of(self, outcome: dict[str, Any]) -> tuple[str, object]:
        """Its path and body."""
        assert self.go
        return (f"/v1/calls/{quote(self.go['id'], safe=':')}/report",
                {"attempt": self.go["attempt"], **outcome})

    def report(self, outcome: dict[str, Any], begun: Connection | None = None) -> None:
        """Raises no error of its own, which would hide what the function did."""
        if not self.go or os.getpid() != self.pid:  # A child that it forked must not speak for it.
            return
        try:
            self.client._request("POST", *self.report_of(outcome), begun)
        except (Error, ValueError) as error:
            is_unfit = isinstance(error, ValueError) or (
                isinstance(error, Refused) and error.code in ("invalid", "too_large"))
            if is_unfit and len(outcome) > 1:
                _log.warning("onceward: %s: only its outcome is kept: %s", self.go["id"], error)
                self.report({"outcome": outcome["outcome"]})
            else:
                _log.warning("onceward: %s: could not report it as %s, so a repeat may be held: %s",
                             self.go["id"], outcome["outcome"], error)

    def outcome_with(self, value: object) -> dict[str, Any]:
        if is_json(value, is_exactly):
            return {"outcome": "applied", "result": value}
        _log.warning("onceward: the result of %s is not JSON, so a repeat will raise NoResult",
                     self.request["name"])
        return {"outcome": "applied"}


def _describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:1000].removesuffix(": ")
    except Exception:
        return type(error).__name__


def _pauses() -> Iterator[float]:
    yield from (0.005, 0.01, 0.02, 0.05)
    while True:
        yield 0.1


def _finished(value: T) -> T:
    if inspect.isawaitable(value) or inspect.isgenerator(value) or inspect.isasyncgen(value):
        raise TypeError("the guarded function returned before its work was done, so its outcome is "
                        "unknown. Guard an `async def` or a `def` that does all of it")
    return value


def _run(call: _Call, function: Callable[[], Any]) -> Any:
    pauses = _pauses()
    while not call.ask():
        time.sleep(next(pauses))
    if not call.go:
        return call.replay
    try:
        value = _finished(function())
    except BaseException as error:
        call.report(call.outcome_of(error))
        raise
    call.report(call.outcome_with(value))
    return value


@functools.lru_cache(maxsize=1)
def _threads(pid: int) -> ThreadPoolExecutor:
    """By process, since threads do not outlive a fork. The loop's own pool may be full."""
    return ThreadPoolExecutor(32, "onceward")


def _on_thread(work: Callable[[], T]) -> "Future[T]":
    """No cancellation stops it, and the interpreter's exit waits for it."""
    try:
        return _threads(os.getpid()).submit(work)
    except RuntimeError:  # The main thread has ended.
        future: Future[T] = Future()
        future.set_result(work())
        return future


async def _end_of(work: "Future[T]") -> None:
    """As asyncio.wrap_future(), which would cancel work that has not begun."""
    import asyncio  # Here, since it is slow to load for a program that has no use for it.

    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def wake(_: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(ended.set)

    work.add_done_callback(wake)
    await ended.wait()


async def _await_request(client: Client, request: tuple[str, object],
                         work: Callable[[Connection | None], T],
                         if_cancelled: Callable[[], None] = lambda: None) -> T:
    """Runs `work`, which makes that request, to its end, whatever becomes of this task. Only a
    quick success is read on the loop, which spares the way to a thread and back."""
    begun = client._post_ahead(*request)
    working = None
    try:
        if not (begun and await begun.succeeds(within=1)):
            working = _on_thread(lambda: work(begun))
            await _end_of(working)
    except BaseException:
        (working or _on_thread(lambda: work(begun))).add_done_callback(lambda _: if_cancelled())
        raise
    return working.result() if working else work(begun)


async def _run_async(call: _Call, function: Callable[[], Any]) -> Any:
    import asyncio

    def withdraw() -> None:
        """It may yet be told to go, and would leave a false doubt."""
        call.report({"outcome": "not_applied", "detail": "it was cancelled before it began"})

    pauses = _pauses()
    while not await _await_request(call.client, ("/v1/calls", call.request), call.ask, withdraw):
        await asyncio.sleep(next(pauses))
    if not call.go:
        return call.replay
    try:
        value = _finished(await function())
    except BaseException as error:
        reporting = _on_thread(functools.partial(call.report, call.outcome_of(error)))
        if not isinstance(error, GeneratorExit):  # A coroutine that is being closed cannot wait.
            await _end_of(reporting)
        raise
    if os.getpid() == call.pid:
        outcome = call.outcome_with(value)
        await _await_request(call.client, call.report_of(outcome),
                             functools.partial(call.report, outcome))
    return value
