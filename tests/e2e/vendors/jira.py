"""Jira Cloud's issues, search and comments, after the types made from its OpenAPI description, and
its page "Search and reconcile"."""
import re
from base64 import b64encode

from support import Json
from support.ports import Ports
from support.web import Request, Response, json_response
from vendors.mock import Mock

EMAIL, TOKEN, PROJECT = "bot@example.org", "jira-good-token", "OPS"
AUTHORIZATION = "Basic " + b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
PAGE_MAX = 50  # Jira may give fewer than were asked for.


def error(status: int, *messages: str, **fields: str) -> Response:
    return json_response({"errorMessages": messages, "errors": fields}, status)


def shown(issue: Json, fields: list[str], properties: list[str]) -> Json:
    """Only what was asked for."""
    return {"id": issue["id"], **({"key": issue["key"]} if fields else {}),
            "fields": {name: value for name, value in issue["fields"].items() if name in fields},
            "properties": {each["key"]: each["value"] for each in issue["properties"]
                           if each["key"] in properties}}


class Jira(Mock):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.lag = 1  # How many searches miss a new issue.
        self._searches = 0
        self.is_write = lambda request: (request.method != "GET"
                                         and not request.path.endswith("/search/jql"))

    def add(self, **fields: Json) -> Json:
        """An issue; with `issue`, a comment."""
        number = len(self.effects) + 1
        self.effects.append({"id": str(10000 + number), "key": f"{PROJECT}-{number}", "fields": {},
                             "properties": [], "indexed_after": self._searches + self.lag,
                             **fields})
        return self.effects[-1]

    def handle(self, request: Request) -> Response:
        path = request.path.removeprefix("/rest/api/2")
        if request.headers["Authorization"] != AUTHORIZATION:
            if path == "/search/jql":  # A bad token is taken for none.
                return json_response({"issues": [], "isLast": True})
            return error({"/myself": 401, "/issue": 400}.get(path, 404), "Not for strangers")
        issues = [item for item in self.effects if "issue" not in item]
        if path in ("/myself", f"/project/{PROJECT}"):
            return json_response({"self": self.url + request.path})
        if path == "/search/jql":
            return self._search(request.json, issues)
        if path == "/issue":
            return self._create(request.json)
        for issue in issues:
            if own := re.fullmatch(f"/issue/(?:{issue['id']}|{issue['key']})(/comment.*)?", path):
                return self._comments(request, issue["id"], own[1]) if own[1] else json_response(
                    shown(issue, [request.query["fields"]], [request.query.get("properties", "")]))
        return error(404, "Issue does not exist or you do not have permission to see it.")

    def _create(self, body: Json) -> Response:
        fields = body["fields"]
        if fields["project"] != {"key": PROJECT} or fields["issuetype"] != {"name": "Task"}:
            return error(400, issuetype="Specify a valid project and issue type")
        if "\n" in fields["summary"]:
            return error(400, summary="The summary is invalid because it contains newlines.")
        issue = self.add(**body)
        return json_response({"id": issue["id"], "key": issue["key"]}, 201)

    def _search(self, body: Json, issues: list[Json]) -> Response:
        if f'project = "{PROJECT}"' not in body["jql"]:
            return error(400, "Unbounded JQL queries are not allowed here.")
        self._searches += "nextPageToken" not in body
        issues = [issue for issue in reversed(issues) if issue["indexed_after"] < self._searches]
        start = int(body.get("nextPageToken", "at0").removeprefix("at"))
        end = start + min(body.get("maxResults", 50), PAGE_MAX)
        return json_response({
            "issues": [shown(issue, body.get("fields", []), body.get("properties", []))
                       for issue in issues[start:end]],
            "isLast": end >= len(issues),
            "nextPageToken": f"at{end}" if end < len(issues) else None})

    def _comments(self, request: Request, issue: str, path: str) -> Response:
        if request.method == "POST":
            return json_response(self.add(issue=issue, **request.json), 201)
        comments = [item for item in self.effects if item.get("issue") == issue]
        if path != "/comment":
            found = [item for item in comments if path == f"/comment/{item['id']}"]
            return json_response(found[0]) if found else error(404, "Can not find a comment")
        start = int(request.query.get("startAt", 0))
        size = min(int(request.query.get("maxResults", 50)), PAGE_MAX)
        return json_response({"startAt": start, "maxResults": size, "total": len(comments),
                              "comments": comments[start:start + size]})
