"""The HTTP API, at a given address or on a server that lives as long as this process."""
import json
import os
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any, TypedDict, cast
from urllib.parse import quote, urlencode

from .connection import AttachedConnection, Connection
from .errors import Held, Refused, Unavailable

LONGEST_WAIT = 25.0  # Of one request, in seconds, so that no proxy gives up on it.
ANSWER_WITHIN = LONGEST_WAIT + 15
SMALL_BODY = 8192  # In bytes. An idle connection takes so many without waiting.
INSTALL = ("This package does not contain the program. Unpack onceward's archive for Linux "
           "and put its bin folder on PATH, or build it with `make && sudo make install`. "
           "On macOS and Windows, set ONCEWARD_URL to the address of `onceward serve`")


class Record(TypedDict):
    """The main members of an operation's record. /v1/openapi.json has them all."""

    id: str
    destination: str
    intent: str
    subject: str
    version: str
    state: str
    complete: bool
    replayed: bool
    needs_operator: bool
    summary: str
    next: str
    result: dict[str, Any]


class Page(TypedDict):
    operations: list[Record]
    next: str | None


class Client:
    """Threads may share it, and it outlives a fork.

    `url` and `token` default to $ONCEWARD_URL and $ONCEWARD_TOKEN (or $ONCEWARD_TOKEN_FILE). With
    no URL, the first request starts `program`. A request that gets no answer is repeated for
    `patience` seconds.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *,
                 program: str = "onceward", patience: float = 10) -> None:
        self._url, self._token, self._program, self._patience = url, token, program, patience
        self._lock = threading.Lock()
        self._idle: list[Connection] = []
        self._server: subprocess.Popen[bytes] | None = None
        self._attached: dict[str, str] = {}
        _clients.add(self)

    def submit(self, id: str, destination: str, content: Any, *, intent: str | None = None,
               subject: str | None = None, version: str | None = None,
               distinct_from: Sequence[str] = (), wait: float = 60) -> Record:
        """The record, once the operation is not open or needs a person, or after `wait` seconds."""
        options = {"intent": intent, "subject": subject, "version": version,
                   "distinct_from": distinct_from}
        body = {"destination": destination, "content": content,
                **{name: value for name, value in options.items() if value}}
        deadline = time.monotonic() + wait
        while True:
            seconds = min(max(deadline - time.monotonic(), 0), LONGEST_WAIT)
            status, record = self._request(
                "PUT", f"/v1/operations/{quote(id, safe=':')}?wait={seconds:.3f}", body)
            if status != 202 or record["needs_operator"] or time.monotonic() >= deadline:
                return cast(Record, record)
            time.sleep(0.05)  # A server that is stopping does not wait.

    def status(self, id: str) -> Record:
        return cast(Record, self._request("GET", f"/v1/operations/{quote(id, safe=':')}")[1])

    def list(self, **filters: str | int | bool) -> Page:
        """Newest first. For the following page, give this one's `next` as `after`."""
        query = {name: str(value).lower() if isinstance(value, bool) else value
                 for name, value in filters.items()}
        return cast(Page, self._request("GET", f"/v1/operations?{urlencode(query)}")[1])

    def close(self) -> None:
        """Stops the server that it started, as this process's end would. It can be used again."""
        with self._lock:
            if server := self._let_go():
                server.wait()

    def _let_go(self) -> "subprocess.Popen[bytes] | None":
        while self._idle:
            self._idle.pop().close()
        server, self._server = self._server, None
        if server and server.stdin:
            server.stdin.close()
        return server

    def _start(self) -> None:
        self._let_go()
        try:
            # In a session of its own, so that it is still there for the report after a Ctrl-C.
            server = subprocess.Popen([self._program, "serve", "--attached"], bufsize=0,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      start_new_session=True)
        except (FileNotFoundError, PermissionError) as error:
            raise Unavailable(f"cannot run {self._program}: {error.strerror}. {INSTALL}") from None
        assert server.stdin and server.stdout
        try:
            with server.stdout:
                self._attached = json.loads(server.stdout.readline())
        except ValueError:
            server.stdin.close()
            raise Unavailable(f"`{self._program} serve --attached` ended with status "
                              f"{server.wait()}; its standard error says why") from None
        self._server = server

    def _connect(self) -> tuple[Connection, str | None]:
        url = self._url or os.environ.get("ONCEWARD_URL")
        token = self._token or os.environ.get("ONCEWARD_TOKEN") or _token_in_file()
        kind = Connection if url else AttachedConnection
        with self._lock:
            if not url:
                if not self._server or self._server.poll() is not None:
                    self._start()
                url, token = self._attached["url"], self._attached["token"] or token
            while self._idle:
                if (connection := self._idle.pop()).url == url:
                    return connection, token
                connection.close()
        return kind(url, ANSWER_WITHIN), token

    def _post_ahead(self, path: str, body: object) -> AttachedConnection | None:
        """Begins a request, if that cannot block: a small one, to its own server, on an idle
        connection. The connection must then go to _request(), as `begun`."""
        if not self._lock.acquire(blocking=False):
            return None
        is_own = self._server and not (self._url or os.environ.get("ONCEWARD_URL"))
        token = self._attached.get("token")
        has_idle = self._idle and self._idle[-1].url == self._attached.get("url")
        connection = self._idle.pop() if is_own and token and has_idle else None
        self._lock.release()
        if isinstance(connection, AttachedConnection):
            with suppress(ValueError, OSError):
                if len(data := _encode(body)) <= SMALL_BODY and connection.is_open():
                    connection.send("POST", path, token, data)
                    return connection
        if connection:
            connection.close()
        return None

    def _exchange(self, method: str, path: str, body: bytes,
                  begun: Connection | None) -> tuple[int, bytes]:
        connection, token = (begun, None) if begun else self._connect()
        try:
            if not begun:
                connection.send(method, path, token, body)
            answer = connection.receive()
        except BaseException:
            connection.close()
            with self._lock:  # The others have been idle for longer.
                while self._idle:
                    self._idle.pop().close()
            raise
        with self._lock:
            self._idle.append(connection)
        return answer

    def _request(self, method: str, path: str, body: object = None,
                 begun: Connection | None = None) -> tuple[int, Any]:
        """Only for what is safe to repeat: a read, or a request that the ledger would recognise."""
        data = _encode(body)
        deadline, pause = time.monotonic() + self._patience, 0.0
        while True:
            try:
                status, text = self._exchange(method, path, data, None if pause else begun)
                if status < 500:
                    return status, _read(status, text)
                trouble = f"status {status}, {text[:500].decode(errors='replace')}"
            except (OSError, HTTPException) as error:
                trouble = repr(error)
            # The first repeat is free, since the server may just have closed an idle connection.
            if pause and time.monotonic() + pause > deadline:
                raise Unavailable(f"onceward does not answer ({trouble}). "
                                  "Repeat this later, unchanged")
            time.sleep(pause)
            pause = min(pause * 2 + 0.02, 1)


def _encode(body: object) -> bytes:
    return b"" if body is None else json.dumps(body, allow_nan=False).encode()


def _token_in_file() -> str | None:
    path = os.environ.get("ONCEWARD_TOKEN_FILE")
    try:
        return Path(path).read_text("utf-8-sig") if path else None
    except OSError as error:
        raise Unavailable(f"ONCEWARD_TOKEN_FILE: {error}") from None


def _read(status: int, text: bytes) -> Any:
    try:
        answer = json.loads(text)
    except ValueError:
        answer = None
    if isinstance(answer, dict) and (status < 300 or status == 424):
        return answer
    if isinstance(answer, dict) and "code" in answer and "detail" in answer:
        raise (Held if answer["code"] == "held" else Refused)(answer)
    raise Unavailable(f"the answer, with status {status}, is not onceward's. Check its URL")


def _after_fork() -> None:
    """The connections and the server are the parent's, and so may be the lock."""
    for client in _clients:
        client._lock = threading.Lock()
        if server := client._let_go():
            server.returncode = 0  # It is not this process's to wait for.


_clients: "weakref.WeakSet[Client]" = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
