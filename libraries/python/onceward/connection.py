"""One connection to a server, which is kept for the next request."""
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

from .errors import Unavailable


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

    def exchange(self, method: str, path: str, token: str | None, body: bytes) -> tuple[int, bytes]:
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
        response = self._http.getresponse()
        return response.status, response.read()
