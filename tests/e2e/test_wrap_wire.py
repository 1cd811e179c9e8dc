"""What passes through `wrap`, and what it does with lines that it cannot read."""
import json

import pytest
from support import Json
from support.assistant import Assistant
from support.mcp_client import about, text
from support.mcp_server import ADD, NOTES, said
from support.program import Onceward
from support.waiting import wait_for

ODD = b'{"big":123456789012345678901234567890,"half":"\\ud83d","twice":1,"twice":2.50}'
SMALL_LIMITS = {"limits": {"content": 20000, "answer": 30000, "headers": 1000}}


def guarded(tools: list[Json]) -> set[str]:
    return {tool["name"] for tool in tools
            if "onceward_distinct_from" in tool["inputSchema"].get("properties", {})}


def test_each_page_of_tools_is_extended_and_read(assistant: Assistant) -> None:
    server = assistant.server
    put = {**NOTES, "name": "put", "annotations": {"idempotentHint": True}}
    server.pages = [[ADD], [NOTES, put]]
    client = assistant.wrap()
    assert "_meta" not in client.call("notes") and "_meta" not in client.call("put", text="a")
    first, second = client.ask("tools/list"), client.ask("tools/list", cursor="1")
    assert [tool["name"] for tool in first["tools"]] == ["add", "onceward_status"]
    assert guarded(first["tools"]) == {"add"} and first["nextCursor"] == "1"
    assert second == {"tools": server.pages[1]}

    server.pages = [[{**ADD, "name": "put"}]]
    server.write({"method": "notifications/tools/list_changed"})
    client.wait_for("notifications/tools/list_changed")
    assert about(client.call("put", text="b"))["state"] == "saved"


def test_globs_overrule_what_a_tool_claims(assistant: Assistant) -> None:
    client = assistant.wrap("--pass", "*", "--guard", "no*")
    assert guarded(client.ask("tools/list")["tools"]) == {"notes"}
    assert "_meta" not in client.call("add", text="milk")
    assert about(client.call("notes"))["state"] == "saved"


def test_bytes_pass_as_they_are(assistant: Assistant) -> None:
    client, server = assistant.wrap(), assistant.server
    server.unanswered = {"resources/read"}
    request = b'{"id":"r", "jsonrpc":"2.0","method":"resources/read","params":' + ODD + b"}"
    response = b'{"result":' + ODD + b', "id":"r","jsonrpc":"2.0"}'
    client.write(b"\xef\xbb\xbf" + request + b"\r\n")
    server.wait_for("resources/read")
    server.write(response)
    client.response("r")
    assert request + b"\n" in server.lives[0].lines and response + b"\n" in client.lines
    server.lives[0].errors.write(b"a line for the log\n")
    server.lives[0].errors.flush()
    assert client.stderr == "a line for the log\n"


def test_odd_arguments_are_still_guarded(assistant: Assistant) -> None:
    client = assistant.wrap("--repeat-window", "1h")
    arguments = b'{"text":"milk","odd":' + ODD + b"}"
    for id in b"70", b"71":
        client.write(b'{"id":%s,"method":"tools\\/call","params":{"name":"add","arguments":%s}}'
                     % (id, arguments))
        assert text(client.result(int(id))).startswith("note 1 added")
    assert arguments in assistant.server.lives[0].lines[-1]


def test_large_messages_pass_both_ways(assistant: Assistant) -> None:
    client, words = assistant.wrap(), "é" * 500_000
    calls = [client.begin("prompts/get", words=words) for _ in range(3)]
    assert all(client.result(call) == {"echo": {"words": words}} for call in calls)
    call = client.begin_call("add", text=words, then="hold")
    assistant.server.release(result=said(words))
    assert text(client.call("onceward_status", id=about(client.result(call))["id"])) == words


def test_progress_follows_the_retry(assistant: Assistant) -> None:
    client, server = assistant.wrap(), assistant.server
    call: Json = {"name": "add", "arguments": {"text": "milk", "then": "hold"}}
    first = client.begin("tools/call", **call, _meta={"progressToken": "first"})
    server.held()
    client.cancel(first)
    retry = client.begin("tools/call", **call, _meta={"progressToken": 2})
    client.sync()
    server.write({"method": "notifications/progress",
                  "params": {"progressToken": "first", "progress": 5}})
    server.release()
    client.result(retry)
    assert [each["params"] for each in client.got("notifications/progress")] == [
        {"progressToken": 2, "progress": 5}]


def test_an_answer_for_a_dead_server_reaches_no_other(assistant: Assistant) -> None:
    client, server = assistant.wrap(), assistant.server
    server.unanswered = {"resources/read"}
    server.write({"id": 0, "method": "elicitation/create", "params": {"message": "Delete a?"}})
    old = client.wait_for("elicitation/create")["id"]
    read = client.begin("resources/read")
    server.wait_for("resources/read")
    server.lives[0].die()
    assert "exited with status 1" in client.response(read)["error"]["message"]
    assert client.wait_for("notifications/cancelled")["params"]["requestId"] == old
    client.call("notes")
    server.write({"id": 0, "method": "elicitation/create", "params": {"message": "Delete b?"}})
    new = client.wait_for("elicitation/create", 2)["id"]
    client.write({"id": old, "result": {"action": "accept"}})
    client.write({"id": new, "result": {"action": "decline"}})
    client.call("notes")
    assert [(each["id"], each["result"]) for each in server.received if "result" in each] == [
        (0, {"action": "decline"})]


CALL = b'"method":"tools/call","params":{"name":"add","arguments":{"text":"%s"}}'


@pytest.mark.parametrize("line, id, code, cause", [
    (b"hello", None, -32700, "not JSON"),
    (b'{"id":"x",' + CALL % b"cut", "x", -32700, "not JSON"),
    (b'[{"id":"x",' + CALL % b"a" + b"}]", None, -32600, "batch"),
    (b'{"id":null,' + CALL % b"a" + b"}", None, -32600, "id is neither"),
    (b"{" + CALL % (b"a" * 40000) + b',"id":"x"}', "x", -32600, "limit of 30000 bytes"),
], ids=["rubbish", "cut short", "batch", "null id", "too large"])
def test_a_broken_line_gets_an_error_and_has_no_effect(
        assistant: Assistant, onceward: Onceward, line: bytes, id: Json, code: int,
        cause: str) -> None:
    onceward.configure(SMALL_LIMITS)
    client = assistant.wrap()
    client.write(b"{" + CALL % b"with no id" + b"}")
    client.write(line)
    error = client.response(id)["error"]
    assert error["code"] == code and cause in error["message"]
    assert text(client.call("add", text="milk")) == "note 1 added"


@pytest.mark.parametrize("ending, cause", [
    (b'"result":{"content":[', "not JSON"),
    (b'"result":5}', "no object"),
    (b'"result":"' + b"a" * 40000 + b'"}', "limit"),
], ids=["cut short", "no result", "too large"])
def test_a_broken_answer_leaves_the_call_unknown(assistant: Assistant, onceward: Onceward,
                                                 ending: bytes, cause: str) -> None:
    onceward.configure(SMALL_LIMITS)
    client, server = assistant.wrap(), assistant.server
    call = client.begin_call("add", text="milk", then="hold")
    id = json.dumps(server.held()["id"]).encode()
    server.write(b"Listening on \xff\x1b[2J")
    server.write(b'{"id":' + id + b"," + ending)
    result = client.result(call)
    assert about(result)["state"] == "unknown" and cause in text(result)
    assert "Listening on" in client.stderr and "\x1b" not in client.stderr
    assert "held_by" in about(client.call("add", text="milk", then="hold"))
    assert server.notes == ["milk"]


def test_a_server_that_cannot_start_again_has_been_sent_nothing(assistant: Assistant,
                                                                onceward: Onceward) -> None:
    script = onceward.write("server", f"#!/bin/sh\nexec {' '.join(assistant.server.command)}\n")
    script.chmod(0o700)
    client = assistant.start("wrap", "--", str(script))
    script.chmod(0o600)
    assistant.server.lives[0].die()
    wait_for(lambda: "started again" in client.stderr, "the death")
    refused = client.call("add", text="milk")
    assert about(refused)["state"] == "failed" and "cannot run" in text(refused)
    assert "cannot run" in client.response(client.begin("ping"))["error"]["message"]
    script.chmod(0o700)
    assert text(client.call("add", text="milk")) == "note 1 added"


def test_a_wrong_command_line_is_told_on_standard_error(onceward: Onceward) -> None:
    for arguments, cause in (("--json -- no-such-server", "no-such-server"),
                             ("--timeout 0 -- cat", "--timeout"), ("", "COMMAND")):
        outcome = onceward.run("wrap", *arguments.split()).expect(2)
        assert cause in outcome.stderr and not outcome.stdout


def test_a_server_that_ignores_the_end_of_its_input_is_ended(onceward: Onceward) -> None:
    onceward.run("wrap", "--", "sleep", "600").expect(0)


def test_credentials_stay_out_of_the_ledger(assistant: Assistant, onceward: Onceward) -> None:
    onceward.configure({})
    client = assistant.start("wrap", "--", *assistant.server.command, "--token", "hush-in-argv")
    client.call("add", text="milk", password="hush-in-arguments")
    assert b"hush-in-arguments" in assistant.server.lives[0].lines[-1]
    client.leave()
    stored = onceward.ledger_bytes()
    assert b"milk" in stored and b"hush" not in stored
