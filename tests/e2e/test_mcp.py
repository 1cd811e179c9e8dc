"""Configured intents as tools, over stdio and at /mcp."""
import json
import re

from support import Json, config
from support.assistant import Assistant
from support.mcp_client import MODERN, about, text
from support.program import Onceward
from support.serve import Serve
from support.service import Hold, Service, commit_then_cut, refuse
from support.sockets import connect, request_head
from support.waiting import wait_for

CREATE = "tracker_create"
CALLERS = {"bot": {"token": "token-of-the-bot", "may": ["tracker"]},
           "guest": {"token": "token-of-a-guest", "may": []}}


def titles(service: Service) -> list[str]:
    return [item["title"] for item in service.effects]


def message(method: str, **params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def creation(title: str) -> Json:
    return message("tools/call", name=CREATE, arguments={"content": {"title": title}})


def post(server: Serve, body: Json, token: str | None = None) -> Json:
    return server.request("POST", "/mcp", body, token).json


def test_an_identical_call_repeats_unless_it_says_otherwise(
        assistant: Assistant, onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    client = assistant.start("mcp")
    first = client.call(CREATE, content={"title": "a"}, subject=None, operation_id="")
    record = first["structuredContent"]
    assert record["summary"] in text(first) and record["next"] in text(first)
    assert record["result"]["url"] in text(first) and not first["isError"]
    client.call(CREATE, content={"title": "b"})
    assert client.call(CREATE, content={"title": "a"})["structuredContent"] == {
        **record, "replayed": True}
    client.call(CREATE, content={"title": "a"}, distinct_from=[record["id"]])
    assert titles(service) == ["a", "b", "a"]
    page = client.call("onceward_list", limit=2)["structuredContent"]
    rest = client.call("onceward_list", after=page["next"])["structuredContent"]
    assert [each["id"] for each in rest["operations"]] == [record["id"]]


def test_only_the_newest_of_a_latest_subject_repeats(assistant: Assistant, onceward: Onceward,
                                                     service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), per_subject="latest",
                                      hold_window="10m"))
    client = assistant.start("mcp")
    results = [client.call(CREATE, subject="s", content={"title": title}) for title in "abba"]
    assert about(results[2])["replayed"]
    assert about(results[3]).get("id") != about(results[0])["id"]


def test_refusals_and_ended_operations_are_errors(assistant: Assistant, onceward: Onceward,
                                                  service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    client = assistant.start("mcp")
    service.script(refuse(422))
    failed = client.call(CREATE, content={"title": "a"}, operation_id="one")
    assert failed["isError"] and failed["structuredContent"]["state"] == "failed"
    refusals: list[tuple[Json, str]] = [
        ({"content": {"title": "b"}, "operation_id": "one"}, "id_reused"),
        ({"content": {"title": "b"}, "version": "sha256:" + "0" * 64}, "version_mismatch"),
        ({"content": {"title": "b"}, "destination": "elsewhere"}, "invalid"),
        ({"content": {}}, "invalid"), ({}, "invalid")]
    for arguments, code in refusals:
        result = client.call(CREATE, **arguments)
        assert result["isError"] and code in text(result) and "structuredContent" not in result
    assert client.response(client.begin_call("onceward_approve"))["error"]["code"] == -32602
    client.write(b"{")
    assert client.response(None)["error"]["code"] == -32700
    assert len(service.writes) == 1


def test_an_unknown_call_holds_other_words_across_restarts(assistant: Assistant, onceward: Onceward,
                                                           service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(commit_then_cut())
    lost = assistant.start("mcp").call(CREATE, content={"title": "a"})
    id = about(lost)["id"]
    assert about(lost)["state"] == "unknown" and not lost["isError"]
    client = assistant.start("mcp", is_modern=True)
    assert about(client.call(CREATE, content={"title": "a"}))["id"] == id
    assert about(client.call("onceward_resume", id=id))["state"] == "unknown"
    assert about(client.call(CREATE, content={"title": "a!"}, operation_id="x")) == {"held_by": id}
    client.call(CREATE, content={"title": "b"}, subject="another thing")
    client.call(CREATE, content={"title": "c"}, distinct_from=[id])
    assert titles(service) == ["a", "b", "c"]


def test_long_work_goes_on_after_its_answer(assistant: Assistant, onceward: Onceward,
                                            service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), verify=config.readback(service)))
    service.script(hold := Hold())
    client = assistant.start("mcp", "--answer-within", "50ms")
    running = client.ask("tools/call", name=CREATE, arguments={"content": {"title": "a"}},
                         _meta={"progressToken": "p"})
    id = about(running)["id"]
    assert about(running)["state"] == "in_flight" and "onceward_resume" in text(running)
    assert client.wait_for("notifications/progress")["params"]["message"] == "create: sent over api"
    assert about(client.call(CREATE, content={"title": "a!"})) == {"held_by": id}
    hold.release()
    wait_for(lambda: bool(onceward.record(id)["state"] == "confirmed"), "the read-back")
    held = client.call(CREATE, content={"title": "a!"})
    assert about(held) == {"held_by": id} and service.effects[0]["url"] in text(held)
    assert titles(service) == ["a"]
    assert "id" in about(client.call(CREATE, content={"title": "b"}))


def test_a_cancelled_call_is_unheard_until_its_status_is_read(
        assistant: Assistant, onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(hold := Hold())
    client = assistant.start("mcp")
    call = client.begin_call(CREATE, content={"title": "a"})
    hold.wait_for_request()
    assert about(client.call(CREATE, content={"title": "b"}))["state"] == "saved"
    client.cancel(call)
    id = about(client.call(CREATE, content={"title": "a!"}))["held_by"]
    hold.release()
    wait_for(lambda: bool(client.call("onceward_status", id=id)["structuredContent"]["complete"]))
    assert about(client.call(CREATE, content={"title": "c"}))["state"] == "saved"
    assert titles(service) == ["a", "b", "c"] and not client.responses(call)


def test_a_pipeline_gets_its_answers(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), verify=config.readback(service)))
    outcome = onceward.run("mcp", stdin=json.dumps(creation("a"))).expect(0)
    assert about(outcome.json["result"])["state"] == "confirmed"


def test_two_intents_with_one_tool_name_are_both_withheld(assistant: Assistant, onceward: Onceward,
                                                          service: Service) -> None:
    step = config.step(config.route(service))
    onceward.configure(config.document({"a_b": config.destination(step, intent="c"),
                                        "a": config.destination(step, intent="b_c")}))
    client = assistant.start("mcp")
    assert [tool["name"] for tool in client.ask("tools/list")["tools"]] == [
        "onceward_status", "onceward_resume", "onceward_list"]
    assert "a_b.c is not offered" in client.stderr


def test_the_token_decides_what_is_offered_and_seen(assistant: Assistant, onceward: Onceward,
                                                    service: Service) -> None:
    onceward.configure({**config.tracker(config.route(service)), "callers": CALLERS})
    server = onceward.serve()
    bot, guest = "token-of-the-bot", "token-of-a-guest"
    assert server.request("POST", "/mcp", message("tools/list")).status == 401
    assert server.request("POST", "/mcp", creation("a"), bot,
                          {"Origin": "http://elsewhere.example"}).status == 403
    assert server.request("GET", "/mcp", None, bot).status == 405
    assert CREATE not in json.dumps(post(server, message("tools/list"), guest))
    assert post(server, creation("a"), guest)["error"]["code"] == -32602
    record = post(server, creation("a"), bot)["result"]["structuredContent"]
    assert record["caller"] == "bot" and titles(service) == ["a"]
    status = message("tools/call", name="onceward_status", arguments={"id": record["id"]})
    assert "not_found" in text(post(server, status, guest)["result"])
    as_bot = assistant.start("mcp", "--caller", "bot")
    assert about(as_bot.call(CREATE, content={"title": "a"}))["id"] == record["id"]
    onceward.run("mcp", "--caller", "nobody").expect(2)


def test_a_client_that_hangs_up_has_not_heard(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(hold := Hold())
    server = onceward.serve()
    body = json.dumps(creation("a")).encode()
    with connect(server, request_head(f"Content-Length: {len(body)}", line="POST /mcp") + body):
        hold.wait_for_request()
    assert "held_by" in about(post(server, creation("a!"))["result"])
    hold.release()
    assert about(post(server, creation("a"))["result"])["replayed"]
    assert titles(service) == ["a"]


def test_a_request_at_odds_with_its_headers_sends_nothing(onceward: Onceward,
                                                          service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    server = onceward.serve()
    call = message("tools/call", **creation("a")["params"], _meta=MODERN)
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "x"}
    for body, code in (call, -32020), (creation("a"), -32602), (b"", -32700), ([call], -32600):
        response = server.request("POST", "/mcp", body, None, headers)
        assert (response.status, response.json["error"]["code"]) == (400, code)
    assert not service.writes
    headers["Mcp-Name"] = "=?base64?dHJhY2tlcl9jcmVhdGU=?="
    assert server.request("POST", "/mcp", call, None, headers).status == 200


def test_a_person_is_told_where_the_ledger_is(assistant: Assistant, onceward: Onceward,
                                              service: Service) -> None:
    path = onceward.write("elsewhere/o.yaml", json.dumps(config.tracker(config.route(service))))
    service.script(commit_then_cut())
    client = assistant.start("mcp", "--config", "elsewhere/o.yaml")
    said = text(client.call("tracker_create", content={"title": "a"}))
    assert re.search(f"onceward resolve .* --config {path}", said), said
