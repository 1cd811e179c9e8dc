"""One connection to a server, which is kept for the next request."""
import re
from contextlib import suppress
from http.client import BadStatusLine, HTTPConnection, HTTPSConnection
from socket import MSG_PEEK
from urllib.parse import urlsplit

from .errors import Unavailable

_SUCCESS = b"HTTP/1.1 2"
_HEAD = re.compile(rb"HTTP/1.1 (\d+) .*?\nContent-Length: (\d+)(?=\r).*?\r\n\r\n", re.DOTALL)


class Connection:
    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in url:
            raise Unavailable("onceward's URL must have the form http://HOST:PORT, or https://")
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self.url = url
        self._prefix = parts.path.rstrip("/")
        self._http = kind(parts.netloc, timeout=timeout)

    def close(self) -> None:
        self._http.close()

    def is_open(self) -> bool:
        return self._http.sock is not None

    def send(self, method: str, path: str, token: str | None, body: bytes) -> None:
        if not self.is_open():
            self._http.connect()
        headers = {"Authorization": f"Bearer {' '.join(token.split())}"} if token else {}
        with suppress(BrokenPipeError, ConnectionResetError):  # It may have refused a large body.
            self._write(method, path, headers, body)

    def _write(self, method: str, path: str, headers: dict[str, str], body: bytes) -> None:
        self._http.request(method, self._prefix + path, body, headers)

    def receive(self) -> tuple[int, bytes]:
        response = self._http.getresponse()
        return response.status, response.read()


class AttachedConnection(Connection):
    """To the server that this process started. No gateway is between, so each answer states its
    length. http.client would take longer over it than the server does."""

    def _write(self, method: str, path: str, headers: dict[str, str], body: bytes) -> None:
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = (f"{method} {path} HTTP/1.1\r\nHost: {self.url.removeprefix('http://')}\r\n"
                f"Content-Length: {len(body)}\r\n{lines}\r\n")
        self._http.sock.sendall(head.encode() + body)

    def receive(self) -> tuple[int, bytes]:
        answer, head = bytearray(), None
        while not head or len(answer) < head.end() + int(head[2]):
            if not (piece := self._http.sock.recv(1 << 16)):
                raise BadStatusLine("the connection closed before the answer's end")
            answer += piece
            head = head or _HEAD.match(bytes(answer))
        if b"\nConnection: close" in head[0]:
            self.close()
        return int(head[1]), bytes(answer[head.end():])

    async def succeeds(self, within: float) -> bool:
        """Waits on the event loop, and tells whether a success has begun to arrive."""
        import asyncio  # Here, since it is slow to load for a program that has no use for it.

        loop, descriptor = asyncio.get_running_loop(), self._http.sock.fileno()
        readable: asyncio.Future[bool] = loop.create_future()

        def wake(is_readable: bool) -> None:
            if not readable.done():
                readable.set_result(is_readable)

        timer = loop.call_later(within, wake, False)
        loop.add_reader(descriptor, wake, True)
        try:
            return await readable and self._http.sock.recv(len(_SUCCESS), MSG_PEEK) == _SUCCESS
        except OSError:
            return False
        finally:
            loop.remove_reader(descriptor)
            timer.cancel()
