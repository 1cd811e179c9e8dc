"""A running `onceward proxy`, and a client for it."""
from collections.abc import Callable, Mapping

from support import Json
from support.process import Process
from support.waiting import wait_for
from support.web import Response, fetch

TICKET = {"title": "Disk is full"}


class Proxy:
    def __init__(self, launch: Callable[[], Process], address: str) -> None:
        self.address = address
        self.url = f"http://{address}"
        self._launch = launch
        self.start()

    def start(self) -> None:
        self.process = self._launch()
        wait_for(self._listens, "the proxy to listen")

    def stop(self) -> None:
        self.process.stop()

    def restart(self) -> None:
        """After a crash."""
        self.process.kill()
        self.start()

    def post(self, key: str | None, body: Json = TICKET, headers: Mapping[str, str] | None = None,
             path: str = "/items", method: str = "POST") -> Response:
        keyed = {} if key is None else {"Idempotency-Key": key}
        return fetch(method, self.url + path, body, {**keyed, **(headers or {})})

    def _listens(self) -> bool:
        assert self.process.running, f"the proxy ended:\n{self.process.stderr}"
        return "listening on" in self.process.stderr
