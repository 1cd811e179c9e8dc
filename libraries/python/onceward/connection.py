"""One connection to a server, which is kept for the next request."""
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection
from socket import MSG_PEEK
from urllib.parse import urlsplit

from .errors import Unavailable

SUCCESS = b"HTTP/1.1 2"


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
        if not self._http.sock:
            self._http.connect()
        # The head and the body leave together, so that the server wakes once.
        pieces: list[bytes] = []
        self._http.send = pieces.append
        self._http.putrequest(method, self._prefix + path, skip_accept_encoding=True)
        self._http.putheader("Content-Length", str(len(body)))
        if token:
            self._http.putheader("Authorization", f"Bearer {' '.join(token.split())}")
        self._http.endheaders(body)
        with suppress(BrokenPipeError, ConnectionResetError):  # It may have refused a large body.
            self._http.sock.sendall(b"".join(pieces))

    def receive(self) -> tuple[int, bytes]:
        response = self._http.getresponse()
        return response.status, response.read()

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
            return await readable and self._http.sock.recv(len(SUCCESS), MSG_PEEK) == SUCCESS
        except OSError:
            return False
        finally:
            loop.remove_reader(descriptor)
            timer.cancel()
