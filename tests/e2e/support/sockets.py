"""HTTP on a bare socket, for a test that decides when each byte is sent."""
import http.client
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from support.ports import HOST, Ports
from support.program import Onceward
from support.proxy import Proxy
from support.serve import Serve
from support.waiting import PATIENCE_SECONDS
from support.web import Response

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


def connect(server: Serve | Proxy, sending: bytes = b"") -> socket.socket:
    host, _, port = server.address.partition(":")
    client = socket.create_connection((host, int(port)), PATIENCE_SECONDS)
    client.sendall(sending)
    return client


def answer_from(client: socket.socket) -> http.client.HTTPResponse:
    """Its body is still to be read."""
    answer = http.client.HTTPResponse(client)
    answer.begin()
    return answer


def receive(client: socket.socket) -> Response:
    answer = answer_from(client)
    return Response(answer.status, answer.read(), dict(answer.getheaders()))


def read_until(peer: socket.socket, end: bytes) -> bytes:
    got = b""
    while not got.endswith(end):
        byte = peer.recv(1)
        assert byte, f"the connection closed after {got!r}"
        got += byte
    return got


def request_head(*headers: str, line: str = "POST /items") -> bytes:
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


@contextmanager
def by_hand(onceward: Onceward, ports: Ports, request: bytes,
            *options: str) -> Iterator[tuple[socket.socket, socket.socket, Proxy]]:
    """A client of a new proxy, and the upstream's end once that has read the request's head."""
    port = ports.reserve()
    proxy = onceward.proxy(f"http://{HOST}:{port}", *options)
    with socket.create_server((HOST, port)) as listener, connect(proxy, request) as client:
        listener.settimeout(PATIENCE_SECONDS)
        with listener.accept()[0] as upstream:
            upstream.settimeout(PATIENCE_SECONDS)
            read_until(upstream, b"\r\n\r\n")
            yield client, upstream, proxy
