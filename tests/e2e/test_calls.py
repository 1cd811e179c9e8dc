"""The API for calls that a program makes itself."""
import json
import subprocess

import pytest

from support import Json, config
from support.people import Caller, token_of
from support.program import Onceward
from support.serve import Serve
from support.service import Service, commit_then_cut, refuse
from support.web import Response, fetch

TEXT = "The quarterly figures are in, and the board would like everybody to read them by Friday."


@pytest.fixture
def server(onceward: Onceward, service: Service) -> Serve:
    onceward.configure(config.tracker(config.route(service)))
    return onceward.serve()


def ask(server: Serve, id: str | None = "a", text: str = TEXT, token: str | None = None,
        **changes: Json) -> Response:
    return server.request("POST", "/v1/calls",
                          {"name": "mail", "arguments": {"text": text}, "id": id, **changes}, token)


def report(server: Serve, outcome: str, id: str = "a", attempt: int = 1,
           **changes: Json) -> Response:
    return server.request("POST", f"/v1/calls/{id}/report",
                          {"attempt": attempt, "outcome": outcome, **changes})


@pytest.mark.parametrize("result", [None, "a\0b", [1, 2.5], {"id": 7, "client_secret": "s3cret-1"}])
def test_go_then_held_then_replayed(server: Serve, result: Json) -> None:
    go = ask(server)
    assert (go.status, go.json["decision"], go.json["attempt"]) == (201, "go", 1)
    held = ask(server)
    assert (held.status, held.json["operation"]["state"]) == (409, "in_flight")
    for _ in range(2):
        record = report(server, "applied", result=result).json
        assert record["complete"] and "s3cret" not in json.dumps(record)
    assert ask(server).json == {"decision": "replay", "id": "a", "result": result}
    assert ask(server, text="other").json["code"] == "id_reused"
    assert report(server, "not_applied").status == 409
    assert ask(server, "b").status == 201


@pytest.mark.parametrize("restarts", [False, True])
def test_a_caller_that_vanishes_leaves_it_unknown_and_may_report_late(server: Serve,
                                                                      restarts: bool) -> None:
    ask(server, timeout="1h" if restarts else "1ms")
    if restarts:
        server.stop().expect(0)
        server.start()
    server.wait_for_state("a", "unknown")
    for id in "a", "new-id", None:
        assert ask(server, id).json["held_by"] == "a"
    assert ask(server, "c", distinct_from=["a"]).status == 201
    assert report(server, "applied", result=7).json["complete"]
    assert ask(server).json["result"] == 7


@pytest.mark.parametrize("outcome", ["not_applied", "denied"])
def test_what_was_not_applied_may_run_again(server: Serve, outcome: str) -> None:
    ask(server)
    report(server, outcome, detail="no")
    assert ask(server).json["attempt"] == 2


def test_with_no_id_the_arguments_are_the_call(server: Serve) -> None:
    id = ask(server, None).json["id"]
    report(server, "applied", id, result=1)
    assert ask(server, None).json == {"decision": "replay", "id": id, "result": 1}
    assert ask(server, None, "other").status == 201
    assert ask(server, None, repeat_window="1ms").status == 201


def test_an_operator_s_word_has_no_result(server: Serve) -> None:
    ask(server)
    report(server, "unknown", detail="TimeoutError")
    server.act("a", "resolve", {"outcome": "applied", "attempt": 1, "note": "seen"})
    assert ask(server).json == {"decision": "replay", "id": "a"}


def test_a_doubt_at_another_door_holds_a_function_and_a_command(
        onceward: Onceward, service: Service, server: Serve) -> None:
    service.script(commit_then_cut())
    server.put("lost", {"title": TEXT})
    assert ask(server).json["held_by"] == "lost"
    assert "lost" in onceward.run("run", "--id", "b", "--", "echo", TEXT).expect(3).stderr
    assert report(server, "not_applied", "lost").status == 409


def test_a_denial_is_not_gone_around_without_an_approval(
        onceward: Onceward, service: Service, server: Serve) -> None:
    service.script(refuse(403))
    server.put("denied", {"title": TEXT})
    record = ask(server).json["operation"]
    assert record["state"] == "awaiting_approval" and ask(server).status == 409
    assert onceward.run("run", "--id", "b", "--", "echo", TEXT).expect(6).stdout == ""
    server.act("a", "approve", {"version": record["version"]})
    assert ask(server).status == 201


def test_a_caller_needs_the_permission(onceward: Onceward) -> None:
    token = "a-token-that-is-long-enough"
    onceward.env["TOKEN"] = token
    onceward.configure({"callers": {"bot": {"token": "${TOKEN}", "may": ["functions.mail"]}}})
    server = onceward.serve()
    assert [ask(server, token=token, name=name).status for name in ("pay", "mail")] == [403, 201]
    assert "names no destination" not in server.stop().stderr


def test_an_approver_cannot_act_as_the_owner_by_naming_no_caller(onceward: Onceward) -> None:
    onceward.configure({"callers": {
        "bot": {"token": token_of("bot"), "may": ["functions"]},
        "editor": {"token": token_of("editor"), "may": [], "roles": ["approver"]}}})
    server = onceward.serve()
    ask(server, token=token_of("bot"))
    editor = Caller(server, "editor")
    for action in "resume", "cancel":
        assert editor.ask("POST", f"/v1/operations/a/{action}", {}).status == 403


def test_a_repeated_report_is_counted_once(server: Serve) -> None:
    ask(server)
    for _ in range(2):
        report(server, "applied")
    assert 'verdict="applied"} 1\n' in server.get("/metrics").text


@pytest.mark.parametrize("changes", [{"name": "a b"}, {"id": "a b"}, {"origin": "a b"},
                                     {"timeout": "soon"},
                                     {"arguments": []}, {"argument": {}}])
def test_a_bad_request_records_nothing(server: Serve, changes: Json) -> None:
    assert ask(server, **changes).status == 400
    assert server.get("/v1/operations").json["operations"] == []


def test_an_attached_server_lives_as_long_as_its_input(onceward: Onceward) -> None:
    with subprocess.Popen([onceward.path, "serve", "--attached"], env=onceward.env,
                          cwd=onceward.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as child:
        assert child.stdout
        url = json.loads(child.stdout.readline())["url"]
        body = {"name": "mail", "arguments": {}, "id": "a"}
        assert fetch("POST", url + "/v1/calls", body).status == 201
        assert child.communicate() == (b"", b"") and child.returncode == 0
    assert onceward.run("resume", "a", "--json").json["state"] == "unknown"
