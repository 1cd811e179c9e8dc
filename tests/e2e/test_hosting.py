"""`/mcp/NAME` on `serve`. tests/mcp has it with the official clients and servers."""
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Json
from support.assistant import Assistant
from support.mcp_client import MODERN, about, text
from support.mcp_remote import RemoteServer
from support.mcp_server import ToolServer, said
from support.ports import Ports
from support.program import Onceward
from support.serve import Serve
from support.service import refuse
from support.sockets import connect, request_head
from support.waiting import wait_for
from support.web import Response

CALLERS = {"ann": {"token": "${ONCEWARD_TOKEN}", "may": ["notes", "far"]},
           "bob": {"token": "token-of-bob", "may": ["*"]},
           "cy": {"token": "token-of-cy", "may": ["notes.notes"]},
           "di": {"token": "token-of-di", "may": ["far"]}}
ENV = {"ONCEWARD_TOKEN": "token-of-ann", "NOTES_TOKEN": "hush-of-notes", "FAR_TOKEN": "hush-of-far"}


class Session:
    def __init__(self, serve: Serve, caller: str = "ann", name: str = "notes",
                 is_modern: bool = False) -> None:
        self._serve, self._path, self._is_modern = serve, f"/mcp/{name}", is_modern
        self.headers = {"Authorization": f"Bearer token-of-{caller}"}
        self._count = 0
        if not is_modern:
            self.greeting = self.post("initialize", protocolVersion="2025-11-25")
            self.headers["Mcp-Session-Id"] = self.greeting.header("Mcp-Session-Id") or ""

    def _request(self, method: str, params: Json) -> tuple[Json, dict[str, str]]:
        self._count += not self._is_modern  # So modern clients' ids collide.
        mirrored = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": method,
                    "Mcp-Name": params.get("name", "none")} if self._is_modern else {}
        params = {**params, "_meta": MODERN} if self._is_modern else params
        return ({"jsonrpc": "2.0", "id": self._count, "method": method, "params": params},
                {**self.headers, **mirrored})

    def post(self, method: str, **params: Json) -> Response:
        body, headers = self._request(method, params)
        return self._serve.request("POST", self._path, body, headers=headers)

    def call(self, tool: str, **arguments: Json) -> Json:
        return self.post("tools/call", name=tool, arguments=arguments).json["result"]

    def begin_call(self, tool: str, **arguments: Json) -> socket.socket:
        body, headers = self._request("tools/call", {"name": tool, "arguments": arguments})
        raw = json.dumps(body).encode()
        head = request_head(*map(": ".join, headers.items()), f"Content-Length: {len(raw)}",
                            line=f"POST {self._path}")
        return connect(self._serve, head + raw)

    def end(self) -> int:
        return self._serve.request("DELETE", self._path, headers=self.headers).status


@pytest.fixture
def server(assistant: Assistant) -> ToolServer:
    return assistant.server


def host(onceward: Onceward, server: ToolServer, sessions: int = 8, far: Json = None,
         **settings: Json) -> Serve:
    notes = {"argv": server.command, "env": {"KEY": "${NOTES_TOKEN}"}, **settings}
    onceward.configure({"callers": CALLERS, "limits": {"sessions": sessions},
                        "servers": {"notes": notes, **({"far": far} if far else {})}})
    return onceward.serve(env=ENV)


def wait_for_end(server: ToolServer, life: int) -> None:
    wait_for(lambda: server.lives[life].input.closed, "the server's end")


class TestHearing:
    @pytest.mark.parametrize("is_modern", [False, True])
    def test_a_client_that_hangs_up_has_not_heard(self, onceward: Onceward, server: ToolServer,
                                                  is_modern: bool) -> None:
        session = Session(host(onceward, server, repeat_window="0"), is_modern=is_modern)
        with session.begin_call("add", text="Buy milk today", then="hold"):
            server.held()
        assert "held_by" in about(session.call("add", text="Buy milk today!", then="hold"))
        server.release()
        assert about(session.call("add", text="Buy milk today", then="hold"))["replayed"]
        assert len(server.notes) == 1 and not server.got("notifications/cancelled")

    def test_an_answer_that_finds_nobody_is_kept_for_the_next_session(
            self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server, repeat_window="0")
        first = Session(serve)
        with first.begin_call("add", text="milk", then="hold"):
            server.held()
        server.release()
        wait_for(lambda: "call-" in serve.request("GET", "/v1/operations?state=saved",
                                                  token="token-of-ann").text, "the answer")
        first.end()
        wait_for_end(server, 0)
        assert about(Session(serve).call("add", text="milk", then="hold"))["replayed"]
        assert server.notes == ["milk"]

    def test_one_that_has_heard_may_do_it_again(self, onceward: Onceward,
                                                server: ToolServer) -> None:
        session = Session(host(onceward, server, repeat_window="0"))
        session.call("add", text="milk")
        session.call("add", text="milk")
        assert server.notes == ["milk", "milk"]

    def test_a_reload_ends_a_session_but_not_its_call(self, onceward: Onceward,
                                                      server: ToolServer) -> None:
        serve = host(onceward, server)
        session = Session(serve)
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(session.call, "add", text="milk", then="hold")
            server.held()
            serve.reload()
            server.release()
            assert about(answer.result())["state"] == "saved"
        assert session.post("ping").status == 404
        assert about(Session(serve).call("add", text="milk", then="hold"))["replayed"]

    def test_stopping_waits_for_the_answer(self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server)
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(Session(serve).call, "add", text="milk", then="hold")
            server.held()
            stopped = pool.submit(serve.stop)
            wait_for(lambda: "stopping" in serve.process.stderr, "serve to begin stopping")
            server.release()
            assert about(answer.result())["state"] == "saved"
            stopped.result().expect(0)

    def test_a_call_that_was_out_when_serve_died_is_held(self, onceward: Onceward,
                                                         server: ToolServer) -> None:
        serve = host(onceward, server)
        with Session(serve).begin_call("add", text="milk", then="hold"):
            server.held()
            serve.restart()
        wait_for_end(server, 0)
        assert "unknown" in text(Session(serve).call("add", text="milk", then="hold"))
        assert server.notes == ["milk"]


class TestCallers:
    def test_each_has_its_own_sessions_and_calls(self, onceward: Onceward,
                                                 server: ToolServer) -> None:
        serve = host(onceward, server)
        ann, bob = Session(serve), Session(serve, "bob")
        id = about(ann.call("add", text="milk"))["id"]
        assert serve.request("GET", f"/v1/operations/{id}", token="token-of-ann").status == 200
        assert "has had no call" in text(bob.call("onceward_status", id=id))
        bob.headers["Mcp-Session-Id"] = ann.headers["Mcp-Session-Id"]
        assert (bob.post("ping").status, bob.end(), ann.post("ping").status) == (404, 404, 200)

    def test_modern_clients_share_a_child_only_if_they_share_a_caller(
            self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server)
        with ThreadPoolExecutor() as pool:
            slow = pool.submit(Session(serve, is_modern=True).call, "add", text="a", then="hold")
            server.held()
            assert text(Session(serve, is_modern=True).call("add", text="b")) == "note 2 added"
            server.release()
            assert text(slow.result()) == "note 1 added" and len(server.lives) == 1
        Session(serve, "bob", is_modern=True).call("notes")
        assert len(server.lives) == 2

    def test_strangers_start_nothing(self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server)
        asked = [("nobody", "notes"), ("di", "notes"), ("di", "missing"), ("bob", "missing")]
        assert [Session(serve, *each).greeting.status for each in asked] == [401, 403, 403, 404]
        assert not server.lives

    def test_may_can_name_single_tools(self, onceward: Onceward, server: ToolServer) -> None:
        cy = Session(host(onceward, server), "cy")
        tools = cy.post("tools/list").json["result"]["tools"]
        assert [tool["name"] for tool in tools] == ["notes", "onceward_status"]
        for refused in (cy.post("tools/call", name="add", arguments={"text": "milk"}),
                        cy.post("tools/call", name="notes", Name="add"),
                        cy.post("resources/read", uri="file:///a")):
            assert "only the listed tools" in refused.json["error"]["message"]
        assert not cy.call("notes").get("isError") and len(server.got("tools/call")) == 1


class TestCredentials:
    def test_a_server_gets_only_its_own(self, onceward: Onceward, server: ToolServer) -> None:
        Session(host(onceward, server, argv=["sh", "-c", 'env >env; exec "$@"', "-",
                                             *server.command]))
        seen = (onceward.folder / "env").read_text()
        assert "KEY=hush-of-notes" in seen and "HOME=" in seen
        assert "token-of" not in seen and "hush-of-far" not in seen

    def test_a_client_is_not_shown_their_echo(self, onceward: Onceward, server: ToolServer) -> None:
        unguarded: Json = {"pass": ["add"]}
        session = Session(host(onceward, server, **unguarded))
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(session.call, "add", text="a", then="hold")
            server.release(result=said("KEY=hush-of-notes"))
            assert text(answer.result()) == "KEY=[hidden]"

    def test_a_remote_server_gets_its_headers_and_not_the_callers(
            self, onceward: Onceward, server: ToolServer, ports: Ports) -> None:
        remote = ports.enter_context(RemoteServer(ports))
        serve = host(onceward, server, far={
            "url": remote.endpoint, "headers": {"Authorization": "Bearer ${FAR_TOKEN}"}})
        session = Session(serve, "di", "far")
        remote.script(refuse(401, body={"error": "hush-of-far is wrong"}))
        assert "[hidden] is wrong" in text(session.call("add", text="milk"))
        assert text(session.call("add", text="milk")) == "milk"
        assert {each.headers["Authorization"] for each in remote.requests} == {"Bearer hush-of-far"}
        assert "hush" not in serve.stop().output and not remote.sessions


class TestSessions:
    def test_an_idle_one_ends(self, onceward: Onceward, server: ToolServer) -> None:
        session = Session(host(onceward, server, idle="1ms"))
        wait_for_end(server, 0)
        assert session.greeting.json["result"] and session.post("ping").status == 404

    def test_only_an_idle_one_makes_room_and_no_caller_takes_anothers_last(
            self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server, sessions=2)
        bob, first, second = Session(serve, "bob"), Session(serve), Session(serve)
        assert first.post("ping").status == 404
        with second.begin_call("add", text="milk", then="hold"):
            server.held()
            assert Session(serve).greeting.status == 503
            server.release()
        assert bob.post("ping").status == 200

    def test_a_server_that_cannot_start(self, onceward: Onceward, server: ToolServer) -> None:
        serve = host(onceward, server, argv=["no-such-server"])
        assert "exited with status 2" in Session(serve).greeting.json["error"]["message"]
        assert "no-such-server" in serve.stop().stderr
