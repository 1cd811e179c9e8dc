"""A fake tracker that misbehaves as a test scripts it, and counts the effects that it made.

    any method but GET   a write; the answer is the item, {...the JSON sent, id, url}
    GET .../N            item N, or 404
    GET anything else    the list of items, in pages of `page_size`
"""
import json
import ssl
import threading
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from support import Json
from support.ports import Ports
from support.waiting import PATIENCE_SECONDS, wait_for
from support.web import Request, Response, WebServer, json_response

# What the service does with one request. It is given the honest handling as a function, which makes
# the effect and returns the answer. Returning None hangs up.
Honest = Callable[[], Response]
Behaviour = Callable[[Honest], Response | None]


def accept() -> Behaviour:
    return lambda honest: honest()


def reply(response: Response | None) -> Behaviour:
    """Makes no effect."""
    return lambda honest: response


def refuse(status: int, headers: Mapping[str, str] | None = None, body: Json = None) -> Behaviour:
    return reply(json_response({"error": "refused"} if body is None else body, status, headers))


def cut() -> Behaviour:
    """Reads the request, makes no effect, and hangs up."""
    return reply(None)


def commit_then(response: Response | None) -> Behaviour:
    def behave(honest: Honest) -> Response | None:
        honest()
        return response
    return behave


def commit_then_cut() -> Behaviour:
    return commit_then(None)


def commit_then_fail(status: int = 500) -> Behaviour:
    return commit_then(json_response({"error": "failed after the commit"}, status))


def commit_then_half_answer() -> Behaviour:
    return lambda honest: replace(honest(), cut_after=5)


class Hold:
    """Keeps a request waiting until release(), after its effect or before it."""

    def __init__(self, commit_first: bool = True, then: Behaviour = accept()) -> None:
        self._commit_first = commit_first
        self._then = then
        self._arrived = threading.Event()
        self._released = threading.Event()

    def __call__(self, honest: Honest) -> Response | None:
        early = honest() if self._commit_first else None
        self._arrived.set()
        self._released.wait(PATIENCE_SECONDS)
        return self._then(lambda: early or honest())

    def wait_for_request(self) -> None:
        wait_for(self._arrived.is_set, "the request to hold")

    def release(self) -> None:
        self._released.set()


class Late:
    """Hangs up at once, and makes the effect only at land()."""

    def __init__(self) -> None:
        self._pending: Honest | None = None

    def __call__(self, honest: Honest) -> None:
        self._pending = honest

    def land(self) -> None:
        wait_for(lambda: self._pending, "the late request")()


class Scripted(WebServer):
    """Misbehaves as a test scripts it. A subclass gives the honest handling."""

    def __init__(self, ports: Ports, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(ports, tls)
        # Some APIs read with POST too.
        self.is_write: Callable[[Request], bool] = lambda request: request.method != "GET"
        self.on_write: Behaviour = accept()  # Once the scripts have run out.
        self.on_read: Behaviour = accept()
        self._write_script: deque[Behaviour] = deque()
        self._read_script: deque[Behaviour] = deque()
        self._script_lock = threading.Lock()

    def handle(self, request: Request) -> Response:
        raise NotImplementedError

    def script(self, *behaviours: Behaviour) -> None:
        """One for each of the next writes."""
        self._write_script.extend(behaviours)

    def script_reads(self, *behaviours: Behaviour) -> None:
        self._read_script.extend(behaviours)

    @property
    def writes(self) -> list[Request]:
        return [request for request in self.requests if self.is_write(request)]

    @property
    def reads(self) -> list[Request]:
        return [request for request in self.requests if not self.is_write(request)]

    def answer(self, request: Request) -> Response | None:
        script, usual = ((self._write_script, self.on_write) if self.is_write(request)
                         else (self._read_script, self.on_read))
        with self._script_lock:
            behave = script.popleft() if script else usual
        return behave(lambda: self.handle(request))


@dataclass
class _Store:
    items: list[Json] = field(default_factory=list)
    by_key: dict[str, Json] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Service(Scripted):
    def __init__(self, ports: Ports, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(ports, tls)
        self.enforces_key = False  # A repeated Idempotency-Key gets the first one's item.
        self.lagging = False  # Reads see no item.
        self.page_size = 1000
        self._store = _Store()
        self._ports = ports

    def second_entrance(self) -> "Service":
        """Another way to the same effects and keys, with its own port, scripts and requests."""
        other = Service(self._ports, self.tls)
        other._store = self._store
        other.enforces_key = self.enforces_key
        return self._ports.enter_context(other)

    @property
    def effects(self) -> list[Json]:
        return self._store.items

    def add(self, fields: Json, key: str | None = None) -> Json:
        """Makes an effect, as a write does."""
        with self._store.lock:
            if key in self._store.by_key:
                return self._store.by_key[key]
            number = len(self.effects) + 1
            item = {**fields, "id": number, "url": f"{self.url}/items/{number}"}
            self.effects.append(item)
            if key:
                self._store.by_key[key] = item
            return item

    def handle(self, request: Request) -> Response:
        return self._write(request) if self.is_write(request) else self._read(request)

    def _write(self, request: Request) -> Response:
        try:
            fields = dict(json.loads(request.body))
        except (ValueError, TypeError):
            fields = {"body": request.body.decode(errors="replace")}
        key = request.headers["Idempotency-Key"] if self.enforces_key else None
        return json_response(self.add(fields, key), 201)

    def _read(self, request: Request) -> Response:
        items = [] if self.lagging else self.effects
        number = request.path.rpartition("/")[2]
        if number.isdigit():
            found = [item for item in items if item["id"] == int(number)]
            return json_response(found[0]) if found else json_response({"error": "missing"}, 404)
        page = int(request.query.get("page", 1))
        end = page * self.page_size
        link = {"Link": f'<{self.url}{request.path}?page={page + 1}>; rel="next"'}
        return json_response(items[end - self.page_size:end],
                             headers=link if end < len(items) else None)
