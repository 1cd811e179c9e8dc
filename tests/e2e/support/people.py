"""Callers for a configuration, and clients that ask as one of them or as nobody."""
from collections.abc import Mapping

from support import Json
from support.openapi import Description
from support.serve import Serve
from support.web import Response


def token_of(name: str) -> str:
    return f"{name}-token-0123456789abcdef"


def callers(**changes: Json) -> Json:
    """Each change is a caller without its token, or None to remove one."""
    everyone = {"bot": {"may": ["tracker"]}, "other": {"may": ["*"]},
                "editor": {"may": ["*"], "roles": ["approver"]},
                "ops": {"roles": ["operator"]}, **changes}
    return {name: {"token": token_of(name), **caller}
            for name, caller in everyone.items() if caller is not None}


class Api:
    """Holds every answer against the server's OpenAPI document."""

    def __init__(self, server: Serve, token: str | None = None) -> None:
        self.server = server
        self._token = token
        self.description = Description(server.request("GET", "/v1/openapi.json", token=token).json)

    def ask(self, method: str, target: str, body: Json = None, token: str | None = None,
            headers: Mapping[str, str] | None = None) -> Response:
        response = self.server.request(method, target, body, token or self._token, headers)
        self.description.check(method, target, response)
        return response

    def get(self, target: str) -> Response:
        return self.ask("GET", target)

    def put(self, id: str, wait: float = 60, **changes: Json) -> Response:
        body = {"destination": "tracker", "content": {"title": id}, **changes}
        return self.ask("PUT", f"/v1/operations/{id}?wait={wait}", body)

    def listed(self, query: str = "") -> list[str]:
        page = expect(self.get(f"/v1/operations?{query}"), 200)
        return [each["id"] for each in page["operations"]]


class Caller(Api):
    def __init__(self, server: Serve, name: str) -> None:
        self.token = token_of(name)
        super().__init__(server, self.token)

    def act(self, id: str, action: str, body: Json = None, of: str = "bot",
            wait: float = 60) -> Response:
        return self.ask("POST", f"/v1/operations/{id}/{action}?wait={wait}&caller={of}", body)

    def approve(self, record: Json, wait: float = 60) -> Response:
        return self.act(record["id"], "approve", {"version": record["version"]}, record["caller"],
                        wait)


def expect(response: Response, status: int, /, **members: Json) -> Json:
    assert response.status == status, response.text
    assert {name: response.json.get(name) for name in members} == members, response.text
    return response.json
