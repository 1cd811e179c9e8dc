"""A repository on Gitea, seen through Gitea's own API."""
import base64
from dataclasses import dataclass
from itertools import count

from real.proxy import FaultProxy
from support import Json, config
from support.program import Onceward
from support.web import fetch


@dataclass
class Repository:
    env: dict[str, str]
    name: str
    proxy: FaultProxy

    def call(self, method: str, path: str, body: Json = None) -> Json:
        """As its owner, and past the proxy."""
        login = base64.b64encode(f"{self.env['GITEA_USER']}:{self.env['GITEA_PASSWORD']}".encode())
        credential = "Basic " + login.decode()
        if "/issues" in path:  # A token is quicker to check than a password.
            credential = "token " + self.env["GITEA_TOKEN"]
        answer = fetch(method, f"{self.env['GITEA_URL']}/api/v1{path}", body,
                       {"Authorization": credential})
        assert answer.status < 300, answer.text
        return answer.json

    @property
    def path(self) -> str:
        return f"/repos/{self.env['GITEA_USER']}/{self.name}"

    def add(self, title: str) -> Json:
        return self.call("POST", self.path + "/issues", {"title": title})

    def issues(self) -> list[Json]:
        found: list[Json] = []
        pages = count(1)
        while page := self.call("GET", f"{self.path}/issues?state=all&limit=50&page={next(pages)}"):
            found += page
        return found

    def comments(self) -> Json:
        return self.call("GET", self.path + "/issues/1/comments")

    def configure(self, onceward: Onceward, retry: Json = None, override: Json = None,
                  **changes: str) -> None:
        arguments = {"url": self.proxy.url, "repo": self.path.removeprefix("/repos/"),
                     "token": self.env["GITEA_TOKEN"], **changes}
        onceward.configure(config.recipe("gitea", arguments, retry, override=override or []))
