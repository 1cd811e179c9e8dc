"""A fake Streamable HTTP server of MCP, whose tool `add` misbehaves as a Service's writes do."""
import json
import os
from collections import deque

from support import Json
from support.mcp_server import ADD, NOTES, said
from support.ports import Ports
from support.service import Behaviour, accept
from support.web import Request, Response, WebServer, json_response


def events(*lines: Json) -> Response:
    """Text stands as it is, and anything else is a message."""
    body = "".join(line if isinstance(line, str)
                   else f"data: {json.dumps({'jsonrpc': '2.0', **line})}\r\n\r\n" for line in lines)
    return Response(200, body.encode(), {"Content-Type": "text/event-stream"})


class RemoteServer(WebServer):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.endpoint = f"{self.url}/mcp"
        self.notes: list[str] = []
        self.sessions: set[str] = set()
        self.unknown_session_status = 404
        self.rest_of_stream = Response(405)  # For a GET with Last-Event-ID.
        self._script: deque[Behaviour] = deque()

    def script(self, *behaviours: Behaviour) -> None:
        """One for each of the next calls of a tool."""
        self._script.extend(behaviours)

    def got(self, method: str) -> list[Request]:
        return [each for each in self.requests if each.body and each.json.get("method") == method]

    def answer(self, request: Request) -> Response | None:
        session = request.headers["Mcp-Session-Id"]
        if session and session not in self.sessions:
            return Response(self.unknown_session_status)
        if request.method == "DELETE":
            self.sessions.remove(session)
            return Response()
        if request.method == "GET":
            return self.rest_of_stream if "Last-Event-ID" in request.headers else Response(405)
        message = request.json
        if "id" not in message or "method" not in message:
            return Response(202)
        if message["method"] == "initialize":
            self.sessions.add(session := os.urandom(4).hex())
            return self._result(message, {"protocolVersion": "2025-06-18", "capabilities": {}},
                                {"Mcp-Session-Id": session})
        if message["method"] != "tools/call":
            return self._result(message, {"tools": [ADD, NOTES]})
        behave = self._script.popleft() if self._script else accept()
        return behave(lambda: self._call(message))

    def _call(self, message: Json) -> Response:
        if message["params"]["name"] == "add":
            self.notes.append(message["params"]["arguments"]["text"])
        return self._result(message, said("\n".join(self.notes)))

    def _result(self, message: Json, result: Json, more: Json = None) -> Response:
        response = json_response(None, headers=more)
        response.body = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result},
                                   indent=1).encode()
        return response
