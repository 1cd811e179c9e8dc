"""A running `onceward serve`, and a client for it."""
import signal
from collections.abc import Callable, Mapping
from pathlib import Path

from support import Json
from support.process import Outcome, Process
from support.waiting import wait_for
from support.web import Response, fetch


class Serve:
    def __init__(self, launch: Callable[[], Process], address: str, token_file: Path) -> None:
        self.address = address
        self.url = f"http://{address}"
        self._launch = launch
        self._token_file = token_file
        self.start()

    def start(self) -> None:
        """Also after kill() or stop(): the address and the ledger are the same."""
        self.process = self._launch()
        wait_for(self._is_healthy, "serve to listen")

    def stop(self) -> Outcome:
        return self.process.stop()

    def kill(self) -> Outcome:
        return self.process.kill()

    def restart(self) -> None:
        """After a crash."""
        self.kill()
        self.start()

    def reload(self) -> str:
        """What the log says of it."""
        def endings() -> list[str]:
            return [line for line in self.process.stderr.splitlines() if '"event":"reload' in line]

        before = len(endings())
        self.process.signal(signal.SIGHUP)
        wait_for(lambda: len(endings()) > before, "the reload")
        return endings()[-1]

    @property
    def token(self) -> str:
        """The operator's, for the default ledger."""
        return self._token_file.read_text().strip()

    def request(self, method: str, path: str, body: Json = None, token: str | None = None,
                headers: Mapping[str, str] | None = None) -> Response:
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        return fetch(method, self.url + path, body, {**bearer, **(headers or {})})

    def get(self, path: str) -> Response:
        return self.request("GET", path)

    def put(self, id: str, content: Json = None, wait: float = 60, destination: str = "tracker",
            **request: Json) -> Response:
        """The default content has the id for its title."""
        body = {"destination": destination,
                "content": {"title": id} if content is None else content, **request}
        return self.request("PUT", f"/v1/operations/{id}?wait={wait}", body)

    def act(self, id: str, action: str, body: Json = None, wait: float = 60) -> Response:
        """As the operator."""
        return self.request("POST", f"/v1/operations/{id}/{action}?wait={wait}", body, self.token)

    def record(self, id: str) -> Json:
        return self.get(f"/v1/operations/{id}").json

    def wait_for_state(self, id: str, state: str) -> Json:
        wait_for(lambda: bool(self.record(id).get("state") == state), f"{id} to be {state}")
        return self.record(id)

    def _is_healthy(self) -> bool:
        assert self.process.running, f"serve ended:\n{self.process.stderr}"
        try:
            return self.get("/healthz").status == 200
        except ConnectionError:
            return False
