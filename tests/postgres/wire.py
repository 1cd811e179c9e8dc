"""The network between one node and the database, which a test can cut."""
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from support.ports import HOST, Ports


@dataclass
class Cut:
    """At the first COMMIT that follows `marker` on a connection."""

    marker: bytes
    commits: bool  # The server gets the COMMIT, and only its answer is lost.
    stays_down: bool = False
    hangs: bool = False  # Both ends stay open, until the server gives up.
    stops_midway: bool = False  # It gets only the COMMIT's beginning, which stops its idle timer.
    instead: Callable[[], None] | None = None  # No cut: this runs before the server gets it.
    happened: bool = False


class Wire(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, ports: Ports, ledger: str) -> None:
        super().__init__((HOST, ports.reserve()), BaseRequestHandler)
        self._server_port = urlsplit(ledger).port or 0
        self.url = ledger.replace(f":{self._server_port}/", f":{self.server_address[1]}/")
        self.is_down = False
        self.is_silent = False  # It drops what it is given, and closes nothing.
        self.cut: Cut | None = None
        self.round_trips = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        ports.callback(self.server_close)
        ports.callback(self.shutdown)

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with suppress(OSError), socket.create_connection((HOST, self._server_port)) as server:
            for end in request, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._carry(request, server)

    def _carry(self, node: socket.socket, server: socket.socket) -> None:
        is_marked, last_source = False, server
        while not self.is_down:
            for source in select.select([node, server], [], [], 0.02)[0]:
                data = source.recv(1 << 20)
                if not data or self.is_down:
                    return
                self.round_trips += source is node and last_source is server
                last_source = source
                cut = self.cut if source is node and self.cut and not self.cut.happened else None
                is_marked = is_marked or bool(cut and cut.marker in data)
                if cut and is_marked and b"COMMIT\0" in data:
                    if not cut.instead:
                        return self._cut_off(cut, server, data)
                    cut.instead()
                    cut.happened = True
                if not self.is_silent:
                    (server if source is node else node).sendall(data)

    def _cut_off(self, cut: Cut, server: socket.socket, commit: bytes) -> None:
        if cut.commits:
            server.sendall(commit)
            server.recv(1 << 20)
        elif cut.stops_midway:
            server.sendall(commit[:commit.index(b"COMMIT") + 12])  # Parse, and a bit of Bind.
        self.is_down, cut.happened = cut.stays_down, True
        while cut.hangs and server.recv(1 << 20):
            pass
