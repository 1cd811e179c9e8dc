"""One HTTP connection. http.client opens it, but would take longer over a request than onceward."""
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

from .errors import Unavailable

LINE_BYTES_MAX = 65536


class Connection:
    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in url:
            raise Unavailable("onceward's URL must have the form http://HOST:PORT, or https://")
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        opener = kind(parts.netloc, timeout=timeout)
        opener.connect()
        self.url = url
        self._host, self._prefix = parts.netloc, parts.path.rstrip("/")
        self._socket = opener.sock
        self._input = self._socket.makefile("rb")

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def exchange(self, method: str, path: str, token: str | None, body: bytes) -> tuple[int, bytes]:
        head = (f"{method} {self._prefix}{path} HTTP/1.1\r\nHost: {self._host}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n")
        if token:
            head += f"Authorization: Bearer {' '.join(token.split())}\r\n"
        try:
            self._socket.sendall(f"{head}\r\n".encode() + body)
        except (BrokenPipeError, ConnectionResetError):
            pass  # It may have refused a large body, and said so.
        try:
            return self._answer()
        except ValueError:
            raise ConnectionError("the answer is not HTTP") from None

    def _answer(self) -> tuple[int, bytes]:
        status, headers = int(self._line()[9:12]), self._headers()
        if headers.get(b"transfer-encoding") == b"chunked":  # As a proxy may send it.
            body = bytearray()
            while size := int(self._line().partition(b";")[0], 16):
                body += self._bytes(size + 2)[:-2]
            self._headers()
            return status, bytes(body)
        length = headers.get(b"content-length")
        return status, self._bytes(int(length)) if length else self._input.read()

    def _headers(self) -> dict[bytes, bytes]:
        fields = (line.lower().partition(b":") for line in iter(self._line, b""))
        return {name: value.strip() for name, _, value in fields}

    def _line(self) -> bytes:
        line: bytes = self._input.readline(LINE_BYTES_MAX)
        if not line.endswith(b"\n"):
            raise ConnectionError("the connection was closed")
        return line.rstrip()

    def _bytes(self, count: int) -> bytes:
        data: bytes = self._input.read(count)
        if len(data) != count:
            raise ConnectionError("the answer was cut short")
        return data
