"""HTTP for tests: the server under the fakes, and a client that never retries or redirects."""
import http.client
import json
import socket
import ssl
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from support import Json
from support.ports import HOST, Ports
from support.waiting import PATIENCE_SECONDS


@dataclass
class Request:
    method: str
    target: str  # As sent: the path and the query.
    headers: Message
    body: bytes
    port: int  # The sender's, which tells its connections apart.

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2]))

    @property
    def json(self) -> Json:
        return json.loads(self.body)


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    cut_after: int | None = None  # Hang up after this many bytes of the body.

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def json(self) -> Json:
        return json.loads(self.body)

    def header(self, name: str) -> str | None:
        return {key.lower(): value for key, value in self.headers.items()}.get(name.lower())


def json_response(value: Json, status: int = 200,
                  headers: Mapping[str, str] | None = None) -> Response:
    return Response(status, json.dumps(value).encode(),
                    {"Content-Type": "application/json", **(headers or {})})


def fetch(method: str, url: str, body: Json = None,
          headers: Mapping[str, str] | None = None) -> Response:
    """A `body` of bytes goes as it is, and any other as JSON."""
    parts = urlsplit(url)
    sent = dict(headers or {})
    if body is not None:
        sent.setdefault("Content-Type", "application/json")
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
    connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, url.partition(parts.netloc)[2] or "/", body, sent)
        answer = connection.getresponse()
        return Response(answer.status, answer.read(), dict(answer.getheaders()))
    finally:
        connection.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Keeps connections, which is when libcurl might resend.
    disable_nagle_algorithm = True
    server: "_Listener"

    def read_body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while length := int(self.rfile.readline() or b"0", 16):
            chunks.append(self.rfile.read(length + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def exchange(self) -> None:
        request = Request(self.command, self.path, self.headers, self.read_body(),
                          self.client_address[1])
        self.server.owner.requests.append(request)
        response = self.server.owner.answer(request)
        if response is None or response.cut_after is not None:
            self.close_connection = True
        if response is None:
            return
        self.send_response(response.status)
        for name, value in {"Content-Length": str(len(response.body)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body[:response.cut_after])

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = exchange
    do_PROPFIND = do_BREW = exchange

    def log_message(self, format: str, *arguments: Any) -> None:
        """Tests read `requests` instead."""


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, owner: "WebServer") -> None:
        super().__init__((HOST, owner.port), _Handler)
        self.owner: WebServer = owner
        self.connections: list[socket.socket] = []
        if owner.tls:
            self.socket = owner.tls.wrap_socket(self.socket, server_side=True,
                                                do_handshake_on_connect=False)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.append(request)
        super().process_request(request, client_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        error = sys.exc_info()[1]
        if error and not isinstance(error, OSError):  # A client may hang up; a fake may not crash.
            self.owner.crashes.append(error)


Server = TypeVar("Server", bound="WebServer")


class WebServer:
    """Listens inside `with`. A subclass answers; `requests` has all that arrived, in order."""

    def __init__(self, ports: Ports, tls: ssl.SSLContext | None = None) -> None:
        self.port = ports.reserve()
        self.tls = tls
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.port}"
        self.requests: list[Request] = []
        self.crashes: list[BaseException] = []
        self._listener: _Listener | None = None

    def answer(self, request: Request) -> Response | None:
        """None hangs up without a word."""
        raise NotImplementedError

    def up(self) -> None:
        self._listener = _Listener(self)
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def down(self) -> None:
        """Cuts the open connections, and refuses new ones until up()."""
        if self._listener is None:
            return
        self._listener.shutdown()
        self._listener.server_close()
        for connection in self._listener.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._listener = None

    def __enter__(self: Server) -> Server:
        self.up()
        return self

    def __exit__(self, *exception: object) -> None:
        self.down()
        if self.crashes:
            raise self.crashes[0]
