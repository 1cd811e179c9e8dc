"""An OAuth token endpoint that rotates its refresh tokens, and misbehaves as a test scripts it."""
import threading
from collections import deque
from urllib.parse import parse_qsl

from support import Json
from support.ports import Ports
from support.service import Behaviour, Service, accept
from support.web import Request, Response, WebServer, json_response

SECRET = "client/secret of ours"
SEED = "refresh-0"


class Authority(WebServer):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.lifetime: Json = 3600
        self.forgives = False  # A spent refresh token still works.
        self.access_tokens: set[str] = set()
        self.refresh_tokens = {SEED}
        self.otherwise: Behaviour = accept()  # Once the script has run out.
        self._script: deque[Behaviour] = deque()
        self._issued = 0
        self._lock = threading.Lock()

    def script(self, *behaviours: Behaviour) -> None:
        self._script.extend(behaviours)

    @property
    def forms(self) -> list[dict[str, str]]:
        return [dict(parse_qsl(request.body.decode())) for request in self.requests]

    @property
    def spent(self) -> list[str]:
        return [form["refresh_token"] for form in self.forms if "refresh_token" in form]

    def auth(self, **changes: Json) -> Json:
        return {"oauth2": {"token_url": f"{self.url}/token", "client_id": "onceward",
                           "client_secret": SECRET, **changes}}

    def answer(self, request: Request) -> Response | None:
        behave = self._script.popleft() if self._script else self.otherwise
        return behave(lambda: self._issue(dict(parse_qsl(request.body.decode()))))

    def _issue(self, form: dict[str, str]) -> Response:
        with self._lock:
            old = form.get("refresh_token")
            if old and old not in self.refresh_tokens:
                return json_response({"error": "invalid_grant",
                                      "error_description": f"{old} is unknown"}, 400)
            if old and not self.forgives:
                self.refresh_tokens.remove(old)
            self._issued += 1
            tokens = {"access_token": f"access/{self._issued}", "expires_in": self.lifetime}
            self.access_tokens.add(tokens["access_token"])
            if form["grant_type"] != "client_credentials":
                tokens["refresh_token"] = f"refresh-{self._issued}"
                self.refresh_tokens.add(tokens["refresh_token"])
            return json_response(tokens)


class GuardedService(Service):
    """It takes only the authority's tokens."""

    def __init__(self, ports: Ports, authority: Authority) -> None:
        super().__init__(ports)
        self._authority = authority

    def answer(self, request: Request) -> Response | None:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in self._authority.access_tokens:
            return super().answer(request)
        return json_response({"message": f"{token} has expired"}, 401)
