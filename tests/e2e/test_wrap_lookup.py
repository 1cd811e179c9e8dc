"""Wrapped calls that settle themselves, and the arguments that make their identity."""
import pytest
from support import Json
from support.assistant import Assistant
from support.mcp_client import Client, about, text
from support.mcp_server import ADD, NOTES
from support.program import Onceward
from support.waiting import wait_for

STRUCTURED: Json = {"mcp": {"tool": "notes"}, "items": "/notes",
                    "match": {"/text": "{{content.text}}"}, "result": {"number": "/number"}}
PLAIN: Json = {"mcp": {"tool": "notes", "answer": "text"}, "items": "/lines",
               "match": {"": "{{content.text}}"}}
PROVING: Json = {**STRUCTURED, "paging": "none", "absence_is_proof_after": "0s"}


def wrap(assistant: Assistant, onceward: Onceward, **add: Json) -> Client:
    onceward.configure({"wrap": {"notes": {"add": add}}})
    return assistant.wrap("--name", "notes")


@pytest.mark.parametrize("then", ["die", "fail"])
@pytest.mark.parametrize("lookup", [STRUCTURED, PLAIN], ids=["structured", "plain"])
def test_a_found_call_gives_its_caller_the_result(assistant: Assistant, onceward: Onceward,
                                                  lookup: Json, then: str) -> None:
    assistant.server.is_modern = then == "die"
    client = wrap(assistant, onceward, lookup=lookup)
    client.call("add", text="milk and tea")
    result = client.call("add", text="milk", then=then)
    assert not result["isError"] and about(result)["state"] == "saved"
    assert result.get("structuredContent") == ({"number": 2} if lookup is STRUCTURED else None)
    assert text(client.call("add", text="jam")) == "note 3 added"


@pytest.mark.parametrize("schema, fits", [
    ({"required": ["path"]}, False),
    ({"properties": {"number": {"type": "string"}}}, False),
    ({"properties": {"number": {"type": ["null", "number"]}}}, True),
])
def test_what_is_found_is_structured_only_if_it_fits(assistant: Assistant, onceward: Onceward,
                                                     schema: Json, fits: bool) -> None:
    assistant.server.pages = [[{**ADD, "outputSchema": schema}, NOTES]]
    result = wrap(assistant, onceward, lookup=STRUCTURED).call("add", text="milk", then="fail")
    assert (result["isError"], "structuredContent" in result) == (not fits, fits)
    assert about(result)["state"] == "saved" and "succeeded" in text(result)


def test_no_match_proves_nothing_but_the_looking_goes_on(assistant: Assistant,
                                                         onceward: Onceward) -> None:
    client = wrap(assistant, onceward, lookup=STRUCTURED)
    id = about(client.call("add", text="milk", then="lose, die"))["id"]
    assert about(client.call("add", text="milk", then="lose, die")) == {"held_by": id}
    assistant.server.notes.append("milk")
    wait_for(lambda: bool(onceward.record(id)["complete"]), "a look that nobody asked for")
    assert client.call("add", text="milk", then="lose, die")["structuredContent"] == {"number": 1}


def test_proved_absence_lets_the_call_go_again(assistant: Assistant, onceward: Onceward) -> None:
    client = wrap(assistant, onceward, lookup=PROVING, ignore="then")
    lost = client.call("add", text="milk", then="lose, die")
    assert about(lost)["state"] == "failed" and "safe to call again" in text(lost)
    failed = client.call("add", text="milk", then="lose, fail")
    assert about(failed)["state"] == "failed" and text(failed) == "the disk hiccuped"
    assert text(client.call("add", text="milk")) == "note 1 added"


@pytest.mark.parametrize("change", [{"mcp": {"tool": "broken"}}, {"items": "/missing"},
                                    {"absence_is_proof_after": "1h"}])
def test_a_failed_or_early_lookup_is_no_proof(assistant: Assistant, onceward: Onceward,
                                              change: Json) -> None:
    client = wrap(assistant, onceward, lookup={**PROVING, **change}, ignore="then")
    id = about(client.call("add", text="milk", then="lose, fail"))["id"]
    assert about(client.call("add", text="milk")) == {"held_by": id}
    assert assistant.server.notes == []


def test_a_call_from_before_a_crash_is_looked_for(assistant: Assistant, onceward: Onceward) -> None:
    client = wrap(assistant, onceward, lookup=STRUCTURED, ignore=["then", "key"])
    client.begin_call("add", text="milk", then="hold", key="made up")
    assistant.server.held()
    client.kill()
    result = assistant.wrap("--name", "notes").call("add", text="milk", key="made up anew")
    assert result["structuredContent"] == {"number": 1} and about(result)["replayed"]
    assert assistant.server.notes == ["milk"]


def test_a_subject_narrows_the_hold(assistant: Assistant, onceward: Onceward) -> None:
    client = wrap(assistant, onceward, subject=["list"])
    id = about(client.call("add", list="shop", text="milk", then="die"))["id"]
    assert about(client.call("add", list="shop", text="some milk")) == {"held_by": id}
    assert about(client.call("add", list="work", text="call"))["state"] == "saved"
    assert onceward.record(id)["subject"] == "shop"


@pytest.mark.parametrize("add, cause", [
    ({"lookup": {"mcp": {"tool": "add"}}}, "read-only"),
    ({"subject": "a", "ignore": ["a"]}, "both"),
    ({"ignored": ["a"]}, 'did you mean "ignore"'),
])
def test_a_wrong_setting_is_refused(onceward: Onceward, add: Json, cause: str) -> None:
    onceward.configure({"wrap": {"notes": {"add": add}}})
    assert cause in onceward.run("wrap", "--", "cat").expect(2).stderr


def test_a_result_of_plain_text_is_a_success(assistant: Assistant, onceward: Onceward) -> None:
    client = wrap(assistant, onceward, result={"said": {"answer": "text"}})
    call = client.begin_call("add", text="milk", then="hold")
    assistant.server.release(result={"content": [{"type": "text", "text": "Sent, number 17"}]})
    record = onceward.record(about(client.result(call))["id"])
    assert (record["state"], record["result"]) == ("saved", {"said": "Sent, number 17"})
    assert assistant.server.notes == ["milk"]
