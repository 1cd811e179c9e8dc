"""`wrap --url`, on a server that misbehaves. tests/mcp has it on the official ones."""
import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from support import Json
from support.assistant import Assistant
from support.authority import Authority
from support.mcp_client import Client, about, text
from support.mcp_remote import RemoteServer, events
from support.mcp_server import said
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.service import (Behaviour, Hold, Honest, commit_then, commit_then_cut,
                             commit_then_fail, commit_then_half_answer, refuse)
from support.waiting import wait_for
from support.web import Request, Response, fetch, json_response


@pytest.fixture
def remote(ports: Ports) -> RemoteServer:
    return ports.enter_context(RemoteServer(ports))


def connect(assistant: Assistant, remote: RemoteServer, *options: str,
            is_modern: bool = False) -> Client:
    client = assistant.start("wrap", "--url", remote.endpoint, *options, is_modern=is_modern)
    client.ask("tools/list")
    return client


def verdict(onceward: Onceward, result: Json) -> str:
    return str(onceward.record(about(result)["id"])["attempts"][-1]["verdict"])


def fail_with_words(honest: Honest) -> Response:
    return json_response({"id": honest().json["id"], "error": {"code": 1, "message": "not found"}},
                         502)


class TestOutcomes:
    @pytest.mark.parametrize("is_modern", [False, True])
    @pytest.mark.parametrize("loss", [
        commit_then_cut(), commit_then_fail(), commit_then_half_answer(), fail_with_words,
        commit_then(events(": nothing\n\n")), commit_then(Response(202))])
    def test_a_lost_answer_is_unknown_and_holds_its_retry(
            self, assistant: Assistant, remote: RemoteServer, loss: Behaviour,
            is_modern: bool) -> None:
        client = connect(assistant, remote, is_modern=is_modern)
        remote.script(loss)
        lost = about(client.call("add", text="milk"))
        assert lost["state"] == "unknown"
        assert about(client.call("add", text="milk")) == {"held_by": lost["id"]}
        assert remote.notes == ["milk"]

    def test_an_unguarded_call_is_not_sent_twice_either(self, assistant: Assistant,
                                                        remote: RemoteServer) -> None:
        client = connect(assistant, remote, "--pass", "add")
        remote.script(commit_then_cut())
        error = client.response(client.begin_call("add", text="milk"))["error"]
        assert "has not repeated" in error["message"]
        assert remote.notes == ["milk"]

    def test_a_connection_that_was_never_made_sent_nothing(
            self, onceward: Onceward, assistant: Assistant, remote: RemoteServer) -> None:
        client = connect(assistant, remote)
        remote.down()
        assert verdict(onceward, client.call("add", text="milk")) == "not_sent"
        remote.up()
        assert text(client.call("add", text="milk")) == "milk"

    @pytest.mark.parametrize("status, expected", [
        (401, "denied"), (403, "denied"), (429, "throttled"), (413, "rejected")])
    def test_a_refusal_applied_nothing(self, onceward: Onceward, assistant: Assistant,
                                       remote: RemoteServer, status: int, expected: str) -> None:
        client = connect(assistant, remote)
        remote.script(refuse(status))
        refused = client.call("add", text="milk")
        assert verdict(onceward, refused) == expected and f"HTTP {status}" in text(refused)
        assert text(client.call("add", text="milk")) == "milk"

    def test_a_retry_after_a_time_out_gets_the_first_answer(self, assistant: Assistant,
                                                            remote: RemoteServer) -> None:
        client = connect(assistant, remote, "--repeat-window", "0")
        remote.script(hold := Hold())
        first = client.begin_call("add", text="milk")
        hold.wait_for_request()
        client.cancel(first)
        client.sync()
        hold.release()
        assert about(client.call("add", text="milk"))["replayed"]
        assert remote.notes == ["milk"] and not remote.got("notifications/cancelled")

    def test_a_stream_that_breaks_off_is_read_on(self, assistant: Assistant,
                                                 remote: RemoteServer) -> None:
        def pause(honest: Honest) -> Response:
            remote.rest_of_stream = events({"id": honest().json["id"], "result": said("late")})
            return events("id: e1\nretry: 1\ndata:\n\n", {"method": "notifications/message"},
                          "id: e2\ndata: {")
        client = connect(assistant, remote)
        remote.script(pause)
        assert text(client.call("add", text="milk")) == "late"
        assert remote.requests[-1].headers["Last-Event-ID"] == "e1"
        assert remote.notes == ["milk"] and len(client.got("notifications/message")) == 1

    def test_a_refusal_to_read_on_says_nothing_of_the_call(self, assistant: Assistant,
                                                           remote: RemoteServer) -> None:
        client = connect(assistant, remote)
        remote.rest_of_stream = Response(403)
        remote.script(commit_then(events("id: e1\nretry: 1\n\n")))
        assert about(client.call("add", text="milk"))["state"] == "unknown"


class TestSessions:
    @pytest.mark.parametrize("status", [404, 400])
    def test_one_that_has_expired_is_replaced_before_the_call(
            self, assistant: Assistant, remote: RemoteServer, status: int) -> None:
        client = connect(assistant, remote)
        client.ask("logging/setLevel", level="debug")
        remote.sessions.clear()
        remote.unknown_session_status = status
        assert about(client.call("add", text="milk"))["state"] == "saved"
        [call] = remote.got("tools/call")
        assert {call.headers["Mcp-Session-Id"]} == remote.sessions
        assert call.headers["MCP-Protocol-Version"] == "2025-06-18"
        assert client.leave() == 0 and not remote.sessions
        assert len(remote.got("logging/setLevel")) == 2

    def test_a_404_to_the_call_itself_proves_nothing(self, assistant: Assistant,
                                                     remote: RemoteServer) -> None:
        client = connect(assistant, remote)
        remote.script(commit_then_fail(404))
        lost = about(client.call("add", text="milk"))
        assert lost["state"] == "unknown"
        client.call("add", text="tea", onceward_distinct_from=[lost["id"]])
        assert remote.notes == ["milk", "tea"] and len(remote.got("initialize")) == 2

    def test_one_whose_call_may_still_run_is_not_ended(self, assistant: Assistant,
                                                       remote: RemoteServer) -> None:
        client = connect(assistant, remote)
        remote.script(commit_then_cut())
        client.call("add", text="milk")
        assert client.leave() == 0 and remote.sessions


class TestHeaders:
    def test_they_make_the_account_and_are_kept_nowhere(
            self, onceward: Onceward, assistant: Assistant, remote: RemoteServer) -> None:
        def session(value: str) -> Client:
            onceward.env["WHO"] = value
            return connect(assistant, remote, "--header", "X-Who: Key ${WHO}",
                           "--header", "accept: text/html")
        ann = session("hush-of-ann")
        remote.script(refuse(403, body={"error": "hush-of-ann may not"}))
        assert "[hidden] may not" in text(ann.call("add", text="tea"))
        first = about(ann.call("add", text="milk"))["id"]
        assert remote.requests[-1].headers["X-Who"] == "Key hush-of-ann"
        assert "html" not in str(remote.requests[-1].headers)
        assert ann.leave() == 0
        assert about(session("hush-of-ann").call("add", text="milk"))["id"] == first
        assert about(session("hush-of-bob").call("add", text="milk")) == {"held_by": first}
        assert "hush" not in ann.stderr
        kept = [path.read_bytes() for path in onceward.home.rglob("*") if path.is_file()]
        assert any(b"milk" in each for each in kept) and not any(b"hush" in each for each in kept)

    @pytest.mark.parametrize("options, words", [
        ([], "needs -- COMMAND"), (["--name", "notes"], '`servers` has no "notes"'),
        (["--url", "URL", "--", "cat"], "not both"), (["--url", "file:///a"], "http://"),
        (["--header", "A: b", "--", "cat"], "only with --url"),
        (["--url", "URL", "--header", "hush"], "'Name: value'"),
        (["--url", "URL", "--header", "A: hush\r\nB: c"], "line break"),
        (["--url", "URL", "--header", "A: ${UNSET}"], "UNSET is not set")])
    def test_mistakes(self, onceward: Onceward, remote: RemoteServer, options: list[str],
                      words: str) -> None:
        done = onceward.run("wrap", *(remote.endpoint if it == "URL" else it for it in options))
        assert words in done.expect(2).stderr and "hush" not in done.stderr


class Protected(RemoteServer):
    """It is its own authority, but for the tokens."""

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.authority = ports.enter_context(Authority(ports))
        self.resource = {"resource": self.endpoint, "authorization_servers": [f"{self.url}/a"]}
        self.metadata = {"issuer": f"{self.url}/a", "code_challenge_methods_supported": ["S256"],
                         "authorization_endpoint": f"{self.url}/authorize",
                         "registration_endpoint": f"{self.url}/register",
                         "token_endpoint": f"{self.authority.url}/token"}

    def answer(self, request: Request) -> Response | None:
        document = {"/about": self.resource, "/a/.well-known/openid-configuration": self.metadata,
                    "/register": {"client_id": "registered"}}.get(request.path)
        if request.path != "/mcp":
            return json_response(document, 200 if document else 404)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in self.authority.access_tokens:
            return super().answer(request)
        challenge = f'Bearer resource_metadata="{self.url}/about", scope="notes"'
        return Response(401, headers={"WWW-Authenticate": challenge})


@pytest.fixture
def protected(ports: Ports) -> Protected:
    return ports.enter_context(Protected(ports))


def log_in(onceward: Onceward, *arguments: str, more: str = "") -> Outcome:
    login = onceward.start("login", *arguments)
    link = wait_for(lambda: re.search(r"http\S+/authorize\S+\n", login.stderr), "the link")[0]
    query = dict(parse_qsl(urlsplit(link.strip()).query))
    assert query["scope"] == "notes"
    fetch("GET", f"{query['redirect_uri']}?code=c&state={query['state']}{more}")
    return login.wait()


class TestLogin:
    def test_the_error_names_the_command_that_mends_it_with_no_restart(
            self, onceward: Onceward, assistant: Assistant, protected: Protected) -> None:
        client = assistant.start("wrap", "--url", protected.endpoint, is_modern=True)
        for token in "never", "revoked":
            protected.authority.access_tokens.clear()
            protected.authority.refresh_tokens.clear()
            denied = client.call("add", text=token)
            command = re.search("`onceward login (--url .*?)`", text(denied))
            assert command and about(denied)["state"] == "denied"
            log_in(onceward, *command[1].split()).expect(0)
            assert about(client.call("add", text=token))["state"] == "saved"
        assert protected.notes == ["never", "revoked"]

    def test_a_token_is_renewed_and_its_echo_hidden(
            self, onceward: Onceward, assistant: Assistant, protected: Protected) -> None:
        log_in(onceward, "--url", protected.endpoint).expect(0)
        client = connect(assistant, protected, is_modern=True)
        protected.authority.access_tokens.clear()
        protected.script(lambda honest: events({"id": honest().json["id"],
                                                "result": said("with access/2")}))
        assert text(client.call("add", text="milk")) == "with [hidden]"
        assert [form["resource"] for form in protected.authority.forms] == [protected.endpoint] * 2
        assert protected.notes == ["milk"]

    @pytest.mark.parametrize("key, value, words", [
        ("resource", "{url}/mc", "another resource"), ("issuer", "{url}/b", "another issuer"),
        ("code_challenge_methods_supported", None, "PKCE"),
        ("registration_endpoint", None, "register"), ("token_endpoint", "file:///a", "not https")])
    def test_metadata_that_cannot_be_trusted(self, onceward: Onceward, protected: Protected,
                                             key: str, value: str | None, words: str) -> None:
        document: Json = protected.resource if key == "resource" else protected.metadata
        document[key] = value and value.format(url=protected.url)
        done = onceward.run("login", "--url", protected.endpoint, "--wait", "1s")
        assert words in done.expect(4).stderr

    def test_a_code_from_another_issuer_is_not_redeemed(self, onceward: Onceward,
                                                        protected: Protected) -> None:
        log_in(onceward, "--url", protected.endpoint, more="&iss=other").expect(4)
        assert not protected.authority.requests


def test_what_protect_writes_reaches_the_server(onceward: Onceward, assistant: Assistant,
                                                remote: RemoteServer) -> None:
    path = onceward.write(".mcp.json", json.dumps({"mcpServers": {"notes": {
        "type": "http", "url": remote.endpoint, "headers": {"X-Key": "a-secret-key"}}}}))
    onceward.run("protect", "--yes").expect(0)
    entry = json.loads(path.read_text())["mcpServers"]["notes"]
    onceward.env.update(entry["env"])
    assert text(assistant.start(*entry["args"]).call("add", text="milk")) == "milk"
    assert {each.headers["X-Key"] for each in remote.requests} == {"a-secret-key"}
