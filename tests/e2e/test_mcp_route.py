"""`mcp` as a route and a lookup."""
import json

import pytest
from support import Json, config
from support.assistant import Assistant
from support.program import Onceward
from support.records import path_of
from support.service import Behaviour, Hold, Service, commit_then, commit_then_cut, refuse, reply
from support.web import Response, json_response


def connector(server: Json, then: str = "", **changes: Json) -> Json:
    return {"name": "connector",
            "mcp": {**server, "tool": "add",
                    "arguments": {"text": "{{content.title}}", "then": then, "key": "{{op.key}}"}},
            "result": {"id": "/number"}, **changes}


@pytest.mark.parametrize("is_modern", [False, True])
def test_an_api_that_is_down_falls_back_to_a_connector(assistant: Assistant, onceward: Onceward,
                                                       service: Service, is_modern: bool) -> None:
    server = assistant.server
    server.is_modern = is_modern
    service.down()
    onceward.configure(config.tracker(config.route(service), connector({"argv": server.command})))
    record = onceward.send("milk").expect(0).json
    assert path_of(record) == ["api not_sent", "connector applied"]
    assert record["result"] == {"id": 1} and server.notes == ["milk"]


@pytest.mark.parametrize("argv", [["no-such-server"], ["sh", "-c", "echo no key >&2; exit 3"]])
def test_a_connector_that_does_not_start_falls_back_to_the_api(onceward: Onceward, service: Service,
                                                               argv: list[str]) -> None:
    onceward.configure(config.tracker(connector({"argv": argv}), config.route(service)))
    assert path_of(onceward.send("milk").expect(0).json) == ["connector not_sent", "api applied"]


@pytest.mark.parametrize("then", ["die", "fail"])
def test_doubt_bars_the_fallback_until_a_lookup_settles_it(
        assistant: Assistant, onceward: Onceward, service: Service, then: str) -> None:
    server = {"argv": assistant.server.command}
    routes = connector(server, then), config.route(service)
    onceward.configure(config.tracker(*routes))
    assert path_of(onceward.send("milk").expect(7).json) == ["connector unknown"]
    onceward.configure(config.tracker(*routes, lookup={
        "mcp": {**server, "tool": "notes"}, "items": "/notes",
        "match": {"/text": "{{content.title}}"}, "result": {"id": "/number"}}))
    assert onceward.send("tea").expect(0).json["result"] == {"id": 2}
    assert assistant.server.notes == ["milk", "tea"] and not service.writes


def test_both_routes_carry_one_key(assistant: Assistant, onceward: Onceward,
                                   service: Service) -> None:
    service.script(commit_then_cut())
    onceward.configure(config.tracker(
        config.route(service, contract=config.KEY_CONTRACT),
        connector({"argv": assistant.server.command}, contract=config.KEY_CONTRACT)))
    onceward.send("milk").expect(0)
    sent = assistant.server.got("tools/call")[0]["params"]["arguments"]
    assert sent["key"] == service.writes[0].headers["Idempotency-Key"]


def test_a_rule_reads_a_tools_error(assistant: Assistant, onceward: Onceward,
                                    service: Service) -> None:
    route = connector({"argv": assistant.server.command}, "lose, fail",
                      verdicts={"denied": [{"status": 1, "text": "hiccuped"}]})
    onceward.configure(config.tracker(route, config.route(service)))
    assert "the disk hiccuped" in onceward.send("milk").expect(4).json["summary"]
    assert not service.writes


def test_a_denial_at_the_greeting_is_an_answer(onceward: Onceward, service: Service) -> None:
    gate = service.second_entrance()
    gate.on_write = refuse(401)
    onceward.configure(config.tracker(connector({"url": gate.url}), config.route(service)))
    assert path_of(onceward.send("milk").expect(4).json) == ["connector denied"]
    assert not service.writes


def test_a_server_is_reached_over_http(onceward: Onceward, service: Service) -> None:
    inner = onceward.write("inner/onceward.yaml", json.dumps({
        **config.tracker(config.route(service)),
        "callers": {"outer": {"token": "token-of-the-outer", "may": ["*"]}}}))
    server = onceward.serve("--config", inner)
    onceward.configure(config.tracker({
        "name": "connector", "result": {"url": "/result/url"},
        "mcp": {"url": f"{server.url}/mcp", "tool": "tracker_create",
                "headers": {"Authorization": "Bearer token-of-the-outer"},
                "arguments": {"content": "{{content}}"}}}))
    onceward.run("doctor").expect(0)
    assert not service.writes
    assert onceward.send("milk").expect(0).json["result"] == {"url": service.effects[0]["url"]}


GREETING = [reply(json_response({"jsonrpc": "2.0", "id": 1, "result": {}},
                                headers={"Mcp-Session-Id": "s1"})), reply(Response(202))]
ADDED = commit_then(json_response({"jsonrpc": "2.0", "id": 3, "result": {
    "content": [], "structuredContent": {"number": 1}}}))


@pytest.mark.parametrize("call", [commit_then(Response(404)), commit_then_cut()])
def test_a_call_in_doubt_is_not_repeated_and_its_session_is_left_alone(
        onceward: Onceward, service: Service, call: Behaviour) -> None:
    service.script(*GREETING, call)
    onceward.configure(config.tracker(connector({"url": service.url})))
    assert path_of(onceward.send("milk").expect(7).json) == ["connector unknown"]
    assert (len(service.requests), len(service.effects)) == (3, 1)


@pytest.mark.parametrize("status", [409, 500])
def test_no_words_after_a_doubtful_status_prove_a_refusal(onceward: Onceward, service: Service,
                                                          status: int) -> None:
    error = {"jsonrpc": "2.0", "id": 3, "error": {"code": -32600, "message": "Invalid Request"}}
    service.script(*GREETING, commit_then(json_response(error, status)))
    onceward.configure(config.tracker(connector({"url": service.url})))
    assert path_of(onceward.send("milk").json) == ["connector unknown"]
    assert len(service.effects) == 1


def test_an_ended_session_is_not_a_lookups_no(onceward: Onceward, service: Service) -> None:
    service.script(commit_then_cut())
    tools = service.second_entrance()
    tools.script(*GREETING, refuse(404), *GREETING, reply(json_response({
        "jsonrpc": "2.0", "id": 3, "result": {"content": []}})), refuse(405))
    onceward.configure(config.tracker(config.route(service, result={}), lookup={
        "mcp": {"url": tools.url, "tool": "note"}, "paging": "none",
        "absence_is_proof_after": "0"}))
    onceward.send("milk").expect(0)
    assert len(service.effects) == 1
    assert "Mcp-Session-Id" not in tools.requests[3].headers


@pytest.mark.parametrize("is_answered", [True, False])
def test_the_end_of_a_session_cannot_spoil_its_result(onceward: Onceward, service: Service,
                                                      is_answered: bool) -> None:
    hold = Hold(commit_first=False, then=refuse(405))
    if is_answered:
        hold.release()
    service.script(*GREETING, ADDED, hold)
    onceward.configure(config.tracker(connector({"url": service.url})))
    assert onceward.send("milk").expect(0).json["result"] == {"id": 1}
    hold.release()
    end = service.requests[3]
    assert (end.method, end.headers["Mcp-Session-Id"], end.body) == ("DELETE", "s1", b"")
    assert len(service.effects) == 1
