"""The table of heard and unheard calls. Effects are counted at the server."""
import re
import shlex
import signal

import pytest
from support import Json
from support.assistant import Assistant
from support.mcp_client import Client, about, text
from support.mcp_server import ToolServer, said
from support.program import Onceward
from support.waiting import wait_for

SLOW: Json = {"text": "milk", "then": "hold"}


def newest(onceward: Onceward) -> Json:
    return onceward.run("list", "--json").expect(0).json["operations"][0]


def wait_for_state(onceward: Onceward, state: str) -> str:
    wait_for(lambda: bool(newest(onceward)["state"] == state), f"the call to be {state}")
    return str(newest(onceward)["id"])


def own_text(result: Json) -> str:
    """Without what `wrap` adds."""
    return str(result["content"][0]["text"])


def time_out(client: Client, server: ToolServer) -> int:
    call = client.begin_call("add", **SLOW)
    server.held()
    client.cancel(call)
    client.sync()
    return call


def holder(result: Json) -> str:
    assert result["isError"] and "structuredContent" not in result
    assert list(about(result)) == ["held_by"]
    return str(about(result)["held_by"])


@pytest.mark.parametrize("tool, options, effects", [
    ("add", (), 1), ("add", ("--repeat-window", "0s"), 2),
    ("click", (), 2), ("click", ("--repeat-window", "1h"), 1)])
def test_a_heard_call_is_new_again_unless_in_the_repeat_window(
        assistant: Assistant, tool: str, options: tuple[str, ...], effects: int) -> None:
    client = assistant.wrap(*options)
    first, second = client.call(tool, text="milk"), client.call(tool, text="milk")
    assert about(first) == {"id": about(first)["id"], "state": "saved", "replayed": False}
    assert second["structuredContent"] == {"number": effects}
    assert about(second)["replayed"] == ("onceward_distinct_from" in text(second)) == (effects == 1)
    assert len(assistant.server.notes) == effects


def test_a_running_call_is_joined_and_holds_nothing_while_awaited(assistant: Assistant) -> None:
    client, elsewhere = (assistant.wrap("--repeat-window", "0s") for _ in range(2))
    server = assistant.server
    calls = [(client, client.begin_call("add", **SLOW))]
    server.held()
    for each in client, elsewhere:
        calls.append((each, each.begin_call("add", then="hold", text="milk")))
        assert about(each.call("add", text="tea"))["state"] == "saved"
        each.sync()
    server.release()
    results = [each.result(call) for each, call in calls]
    assert [own_text(result) for result in results] == ["note 1 added"] * 3
    assert [about(result)["replayed"] for result in results] == [False, True, True]
    assert server.notes == ["milk", "tea", "tea"]


def test_a_timed_out_call_holds_other_words_and_is_joined(assistant: Assistant) -> None:
    client, server = assistant.wrap(), assistant.server
    lost = time_out(client, server)
    held = client.call("add", text="some milk")
    retry = client.begin_call("add", **SLOW)
    client.sync()
    server.release()
    assert about(client.result(retry)) == {"id": holder(held), "state": "saved", "replayed": True}
    assert not server.got("notifications/cancelled") and not client.responses(lost)
    assert not client.call("add", text="tea").get("isError")
    assert server.notes == ["milk", "tea"]


def test_an_unheard_success_holds_other_words_once(assistant: Assistant,
                                                   onceward: Onceward) -> None:
    client, server = assistant.wrap(), assistant.server
    time_out(client, server)
    server.release()
    id = wait_for_state(onceward, "saved")
    held = client.call("add", text="some milk")
    assert holder(held) == id and "note 1 added" in text(held)
    assert server.notes == ["milk"]
    assert text(client.call("add", text="some milk")) == "note 2 added"


def test_a_cancellation_that_crosses_the_answer_leaves_it_unheard(assistant: Assistant) -> None:
    client = assistant.wrap()
    call = client.begin_call("add", text="milk")
    client.result(call)
    client.cancel(call)
    assert about(client.call("add", text="milk"))["replayed"]
    assert assistant.server.notes == ["milk"]


@pytest.mark.parametrize("way", ["hangs up", "sends SIGTERM"])
def test_the_answer_is_awaited_after_the_client_leaves(assistant: Assistant, way: str) -> None:
    client, server = assistant.wrap(), assistant.server
    client.begin_call("add", **SLOW)
    server.held()
    if way == "hangs up":
        client.hang_up()
    else:
        client.process.send_signal(signal.SIGTERM)
    later = assistant.wrap("--repeat-window", "0s")
    wait_for(lambda: "held_by" in about(later.call("add", text="x")), "the hold")
    server.release()
    assert client.leave() == 0
    result = later.call("add", **SLOW)
    assert own_text(result) == "note 1 added" and about(result)["replayed"]


def test_a_killed_wrapper_leaves_the_call_for_a_person(assistant: Assistant,
                                                       onceward: Onceward) -> None:
    client, server = assistant.wrap(), assistant.server
    client.begin_call("add", **SLOW)
    server.held()
    client.kill()
    client = assistant.wrap()
    held = client.call("add", **SLOW)
    id = holder(held)
    assert holder(client.call("add", text="some milk")) == id
    shown = onceward.run("status", id).expect(7).stdout
    assert f"onceward resolve {id} applied --attempt 1" in shown
    assert id in onceward.run("list", "--state", "unknown").stdout
    onceward.run("resolve", id, "applied", "--attempt", "1", "--note", "seen").expect(0)
    settled = client.call("add", **SLOW)
    assert about(settled) == {"id": id, "state": "saved", "replayed": True}
    assert not settled["isError"] and server.notes == ["milk"]


def test_a_dead_server_is_started_again_as_it_was_set_up(assistant: Assistant,
                                                         onceward: Onceward) -> None:
    client, server = assistant.wrap(), assistant.server
    client.ask("logging/setLevel", level="debug")
    for uri in "kept", "dropped":
        client.ask("resources/subscribe", uri=uri)
    client.ask("resources/unsubscribe", uri="dropped")
    lost = client.call("add", text="milk", then="die")
    assert lost["isError"] and about(lost)["state"] == "unknown" and "status 1" in text(lost)
    assert text(client.call("notes")) == "milk"
    methods = [line.partition(b'"method":')[2].split(b'"')[1] for line in server.lives[1].lines]
    assert methods == [b"initialize", b"notifications/initialized", b"logging/setLevel",
                       b"resources/subscribe", b"tools/call"]
    id = holder(client.call("add", text="tea"))
    onceward.run("resolve", id, "not_applied", "--attempt", "1", "--note", "gone").expect(5)
    assert text(client.call("add", text="tea")) == "note 2 added"


def test_still_running_is_followed_by_the_result(assistant: Assistant) -> None:
    client, server = assistant.wrap("--answer-within", "50ms"), assistant.server
    running = client.call("add", **SLOW)
    id = about(running)["id"]
    assert running["isError"] and "structuredContent" not in running and id in text(running)
    assert about(client.call("onceward_status", id=id))["state"] == "in_flight"
    assert holder(client.call("add", text="some milk")) == id
    patient = assistant.wrap()
    status = patient.begin_call("onceward_status", id=id)
    patient.sync()
    server.release()
    assert patient.result(status)["structuredContent"] == {"number": 1}
    assert text(patient.call("add", text="tea")) == "note 2 added"


@pytest.mark.parametrize("answer, state", [
    ({}, "saved"), ({"error": {"code": 0, "message": "stop"}}, "unknown"),
    ({"result": {"content": [{"type": "text", "text": '{"error": "job not found"}'}]}}, "unknown")])
def test_the_users_stop_is_passed_on(assistant: Assistant, onceward: Onceward, answer: Json,
                                     state: str) -> None:
    client, server = assistant.wrap(), assistant.server
    call = client.begin_call("add", **SLOW)
    sent = server.held()
    client.cancel(call, "the user pressed Stop")
    assert server.wait_for("notifications/cancelled")["params"]["requestId"] == sent["id"]
    id = holder(client.call("add", **SLOW))
    server.release(**answer)
    client.call("notes")
    client.sync()
    assert onceward.record(id)["state"] == state
    assert holder(client.call("add", text="some milk")) == id
    assert server.notes == ["milk"] and not client.responses(call)


def test_an_answer_after_the_time_out_is_recorded(assistant: Assistant, onceward: Onceward) -> None:
    client, server = assistant.wrap("--timeout", "1s"), assistant.server
    lost = client.call("add", **SLOW)
    assert about(lost)["state"] == "unknown" and "timed out after 1s" in text(lost)
    server.release()
    assert onceward.record(wait_for_state(onceward, "saved"))["duplicates"] == []
    assert own_text(client.call("add", **SLOW)) == "note 1 added"


def test_a_tools_error_holds_only_the_same_words(assistant: Assistant) -> None:
    client = assistant.wrap()
    failed = client.call("add", text="milk", then="fail")
    assert text(failed) == "the disk hiccuped" and about(failed)["state"] == "unknown"
    held = client.call("add", text="milk", then="fail")
    assert holder(held) == about(failed)["id"] and "the disk hiccuped" in text(held)
    assert not client.call("add", text="tea").get("isError")
    assert assistant.server.notes == ["milk", "tea"]


@pytest.mark.parametrize("code, state", [(-32600, "failed"), (-32042, "failed"),
                                         (-32602, "unknown"), (7, "unknown")])
def test_only_an_error_that_blames_the_request_frees_it(assistant: Assistant, onceward: Onceward,
                                                        code: int, state: str) -> None:
    client, error = assistant.wrap(), {"code": code, "message": "no", "data": [1]}
    call = client.begin_call("add", **SLOW)
    assistant.server.release(error=error)
    assert client.response(call)["error"] == error
    assert newest(onceward)["state"] == state
    client.begin_call("add", **SLOW)
    client.sync()
    client.call("notes")
    assert len(assistant.server.notes) == (2 if state == "failed" else 1)


def test_naming_the_earlier_call_lifts_its_hold(assistant: Assistant, onceward: Onceward) -> None:
    client, server = assistant.wrap(), assistant.server
    id = about(client.call("add", text="milk", then="die"))["id"]
    assert holder(client.call("add", text="tea", onceward_distinct_from=["another"])) == id
    assert "list of ids" in text(client.call("add", text="tea", onceward_distinct_from=id))
    tea = about(client.call("add", text="tea", onceward_distinct_from=[id]))["id"]
    assert not client.call("add", text="jam").get("isError")
    assert holder(client.call("add", text="milk", then="die")) == id
    assert server.notes == ["milk", "tea", "jam"]
    evidence = onceward.run("status", tea, "--evidence", "--json").json["evidence"]
    assert evidence[0]["distinct_from"] == [id]


def test_the_hold_of_a_lost_call_does_not_run_out(assistant: Assistant) -> None:
    strict = assistant.wrap("--strict", "--hold-window", "1ms")
    id = about(strict.call("add", text="milk", then="die"))["id"]
    assert holder(strict.call("add", text="tea", onceward_distinct_from=[id])) == id
    lenient = assistant.wrap("--hold-window", "1ms")
    assert holder(lenient.call("add", text="milk", then="die")) == id
    assert text(lenient.call("add", text="tea", onceward_distinct_from=[id])) == "note 2 added"


def test_an_abandoned_call_holds_until_it_is_resolved(assistant: Assistant,
                                                      onceward: Onceward) -> None:
    client = assistant.wrap("--strict")
    id = about(client.call("add", text="milk", then="die"))["id"]
    onceward.run("resolve", id, "abandon", "--attempt", "1", "--note", "cannot tell").expect(5)
    assert holder(client.call("add", text="milk", then="die")) == id
    onceward.run("resolve", id, "not_applied", "--attempt", "1", "--note", "seen").expect(5)
    assert text(client.call("add", text="tea")) == "note 2 added"


def test_holds_stay_with_their_server_and_tool(assistant: Assistant, onceward: Onceward) -> None:
    client = assistant.wrap()
    client.call("add", text="milk", then="die")
    assert newest(onceward)["destination"].startswith("python")
    assert about(client.call("unlisted", text="tea"))["state"] == "saved"
    other = assistant.start("wrap", "--name", "other", "--", *assistant.server.command)
    assert about(other.call("add", text="jam"))["state"] == "saved"


def test_the_rounds_of_a_question_are_one_operation(assistant: Assistant) -> None:
    server = assistant.server
    server.is_modern = True
    client = assistant.wrap()
    call = client.begin_call("add", **SLOW)
    server.release(result={"resultType": "input_required", "requestState": "s1"})
    asked = client.result(call)
    assert asked["requestState"] == "s1"
    call = client.begin("tools/call", name="add", arguments=SLOW, requestState="s1")
    assert server.held()["params"]["requestState"] == "s1"
    server.release()
    assert about(client.result(call)) == {**about(asked), "state": "saved"}
    assert client.call("onceward_status", id="none")["resultType"] == "complete"


def test_a_task_runs_until_its_result_passes(assistant: Assistant, onceward: Onceward) -> None:
    client, server = assistant.wrap(), assistant.server
    server.unanswered = {"tasks/result"}
    call = client.begin_call("add", **SLOW)
    server.release(result={"task": {"taskId": "t-1", "status": "working"}})
    assert about(client.result(call))["state"] == "in_flight"
    assert client.call("add", **SLOW)["task"]["taskId"] == "t-1"
    asked = client.begin("tasks/result", taskId="t-1")
    server.write({"id": server.wait_for("tasks/result")["id"], "result": said("done")})
    assert client.result(asked) == said("done")
    wait_for_state(onceward, "saved")
    assert text(client.call("add", text="tea")) == "note 2 added"


def test_the_command_for_a_person_finds_the_ledger(assistant: Assistant,
                                                   onceward: Onceward) -> None:
    client = assistant.wrap("--ledger", "my ledger.db")
    [command] = re.findall(r"onceward (resolve .*) \(or", text(client.call("add", text="milk",
                                                                           then="die")))
    onceward.run(*shlex.split(command)).expect(0)
