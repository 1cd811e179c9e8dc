"""What `wrap` does with no settings, and with all that an intent has, across connectors."""
import json
import time

import pytest
from support import Json, config
from support.assistant import Assistant
from support.mcp_client import Client, about, text
from support.mcp_server import said
from support.program import Onceward
from support.service import Service, reply
from support.waiting import wait_for
from support.web import Response
from support.website import Website

STORY = "From Monday the ferry leaves the north quay every hour."


def answered(assistant: Assistant, client: Client, answer: Json, tool: str = "add",
             **arguments: Json) -> Json:
    """The note is made, and the server says `answer`, which is an error if it is text."""
    call = client.begin_call(tool, then="hold", **arguments)
    assistant.server.release(
        result=said(answer, isError=True) if isinstance(answer, str) else answer)
    return client.result(call)


def inbox(onceward: Onceward) -> list[str]:
    return [each["id"] for each in onceward.run("list", "--json").json["operations"]
            if each["needs_operator"]]


def approve(onceward: Onceward, id: str) -> None:
    onceward.run("approve", id, "--version", onceward.record(id)["version"])


def sent(assistant: Assistant) -> list[Json]:
    return [call["params"]["arguments"] for call in assistant.server.got("tools/call")]


@pytest.mark.parametrize("answer, state, needs_person", [
    ("Gateway Timeout", "unknown", True), ("it went wrong", "unknown", False),
    ("ENOENT: no such file", "failed", False), ("403 Forbidden", "denied", False),
    (said('{"status": 403, "object": "error", "message": "Forbidden"}'), "denied", False)])
def test_an_answer_is_read(assistant: Assistant, onceward: Onceward, service: Service, answer: Json,
                           state: str, needs_person: bool) -> None:
    onceward.configure(config.tracker(config.route(service)))
    client = assistant.wrap()
    first = answered(assistant, client, answer, text="milk")
    assert about(first)["state"] == state
    assert ("may have taken effect" in text(first)) == bool(inbox(onceward)) == needs_person
    server = onceward.serve()
    assert bool(server.get("/v1/inbox").json["operations"]) == needs_person
    assert (b',state="unknown"} 1' in server.get("/metrics").body) == needs_person
    if state == "unknown":
        assert "(notes)" in text(client.call("add", text="milk", then="hold"))
    else:
        assert about(answered(assistant, client, said("done"), text="milk"))["state"] == "saved"


def test_strict_trusts_no_error_and_words_can_be_added(assistant: Assistant,
                                                       onceward: Onceward) -> None:
    onceward.configure({"words": {"refused": ["nicht gefunden"]}})
    for options, state in ((), "failed"), (("--strict",), "unknown"):
        result = answered(assistant, assistant.wrap(*options), "Nicht gefunden!", text="milk")
        assert about(result)["state"] == state


def test_a_retry_that_goes_out_carries_the_first_key(assistant: Assistant) -> None:
    client = assistant.wrap()
    id = about(answered(assistant, client, "timed out", text="milk", idempotency_key="a"))["id"]
    assert about(client.call("add", text="milk", then="hold", idempotency_key="b")) == {
        "held_by": id}
    done = answered(assistant, client, said("done"), text="milk", idempotency_key="c",
                    onceward_distinct_from=[id])
    answered(assistant, client, said("done"), text="milk", idempotency_key="d",
             onceward_distinct_from=[id, about(done)["id"]])
    assert [each["idempotency_key"] for each in sent(assistant)] == ["a", "a", "d"]


def test_a_request_id_is_never_swapped_for_an_earlier_one(assistant: Assistant) -> None:
    client = assistant.wrap()
    answered(assistant, client, "429 Too Many Requests", "run", text="ok", request_id="REQ-1")
    answered(assistant, client, said("done"), "run", text="ok", request_id="REQ-2")
    assert [each["request_id"] for each in sent(assistant)] == ["REQ-1", "REQ-2"]


@pytest.mark.parametrize("name, first, second", [
    ("request_id", "a", "b"), ("traceId", "a", "b"), ("timestamp", 1772618400, 1772618460)])
class TestAnArgumentThatMayBeMadeUp:
    def test_a_client_that_lost_nothing_is_asked(self, assistant: Assistant, name: str,
                                                 first: Json, second: Json) -> None:
        client = assistant.wrap()
        call = client.begin_call("add", text="ok", then="hold", **{name: first})
        assistant.server.held()
        other = {"text": "ok", "then": "hold", name: second}
        id = about(client.call("add", **other))["held_by"]
        assistant.server.release()
        client.result(call)
        assert about(client.call("add", **other)) == {"held_by": id}
        answered(assistant, client, said("done"), text="ok", onceward_distinct_from=[id],
                 **{name: second})
        assert [each[name] for each in sent(assistant)] == [first, second]

    def test_a_client_that_gave_up_gets_the_result(self, assistant: Assistant, name: str,
                                                   first: Json, second: Json) -> None:
        client = assistant.wrap()
        call = client.begin_call("add", text="ok", then="hold", **{name: first})
        assistant.server.held()
        client.cancel(call, "timed out")
        retry = client.begin_call("add", text="ok", then="hold", **{name: second})
        assistant.server.release()
        assert about(client.result(retry))["replayed"] and len(sent(assistant)) == 1


def test_a_slow_call_is_replayed_once_and_then_reruns_freely(assistant: Assistant) -> None:
    def slowly() -> None:
        call = client.begin_call("run", text="test", then="hold")
        assistant.server.held()
        time.sleep(4.1)
        assistant.server.release()
        assert not about(client.result(call))["replayed"]

    client = assistant.wrap()
    slowly()
    assert "sent nothing" in text(client.call("run", text="test", then="hold"))
    slowly()
    answered(assistant, client, said("done"), "run", text="test")
    assert len(assistant.server.notes) == 3


def test_hearing_is_per_session(assistant: Assistant, onceward: Onceward) -> None:
    mine, theirs = assistant.wrap(), assistant.wrap()
    call = mine.begin_call("run", text="milk", then="hold")
    assistant.server.held()
    mine.cancel(call)
    mine.sync()
    assistant.server.release()
    wait_for(lambda: "saved" in onceward.run("list").stdout, "the answer")
    assert "held_by" in about(theirs.call("run", text="more milk"))
    assert about(theirs.call("run", text="more milk"))["state"] == "saved"
    assert about(mine.call("run", text="milk", then="hold"))["replayed"]


def test_a_result_stays_with_its_account_and_a_hold_does_not(assistant: Assistant,
                                                             onceward: Onceward) -> None:
    def wrap(*flags: str, **env: str) -> Client:
        onceward.env.update(env)
        return assistant.start("wrap", "--", *assistant.server.command, *flags)

    first = wrap(API_URL="one", API_TOKEN="first-token")
    id = about(first.call("add", text="milk"))["id"]
    first.sync()
    rotated = wrap(API_TOKEN="second-token").call("add", text="milk")
    assert about(rotated) == {"held_by": id} and "note 1" not in text(rotated)
    assert text(wrap(API_URL="two").call("add", text="milk")) == "note 2 added"
    lost = about(answered(assistant, first, "timed out", text="tea"))["id"]
    assert about(wrap("--verbose").call("add", text="tea", then="hold")) == {"held_by": lost}


class TestTwoConnectors:
    @pytest.mark.parametrize("error", ["Gateway Timeout", "it went wrong"])
    def test_doubt_holds_the_text_everywhere(self, assistant: Assistant, error: str) -> None:
        api, flow = assistant.wrap("--name", "api"), assistant.wrap("--name", "flow")
        id = about(answered(assistant, api, error, text=STORY))["id"]
        api.sync()
        assert about(flow.call("run", text=f"<p>{STORY}</p>")) == {"held_by": id}
        assert about(flow.call("run", text="back up"))["state"] == "saved"
        assert about(flow.call("run", text=STORY, onceward_distinct_from=[id]))["state"] == "saved"

    def test_the_same_text_may_go_to_both(self, assistant: Assistant) -> None:
        for name in "api", "flow":
            client = assistant.wrap("--name", name)
            client.call("add", text=STORY)
            client.sync()
        assert assistant.server.notes == [STORY, STORY]

    def test_only_a_person_lifts_a_denial(self, assistant: Assistant, onceward: Onceward) -> None:
        api, flow = assistant.wrap("--name", "api"), assistant.wrap("--name", "flow")
        denied = about(answered(assistant, api, "Forbidden", text=STORY))["id"]
        refused = flow.call("run", text=STORY)
        id = about(refused)["id"]
        assert refused["isError"] and denied in text(refused)
        assert flow.call("run", text=STORY, onceward_distinct_from=[denied, id])["isError"]
        assert inbox(onceward) == [id] and len(assistant.server.notes) == 1
        approve(onceward, id)
        assert about(flow.call("run", text=STORY)) == {"id": id, "state": "saved",
                                                       "replayed": False}

    def test_a_denial_ends_when_its_tool_takes_the_text(self, assistant: Assistant) -> None:
        api, flow = assistant.wrap("--name", "api"), assistant.wrap("--name", "flow")
        answered(assistant, api, "Forbidden", text=STORY)
        answered(assistant, api, said("done"), text=STORY)
        api.sync()
        assert about(flow.call("run", text=STORY))["state"] == "saved"

    def test_configured_intents_take_part(self, assistant: Assistant, onceward: Onceward,
                                          service: Service) -> None:
        onceward.configure(config.tracker(config.route(service)))
        own, wrapped = assistant.start("mcp"), assistant.wrap()
        service.script(reply(Response(403, b"{}")))
        own.call("tracker_create", content={"title": STORY})
        assert about(wrapped.call("add", text=STORY))["state"] == "awaiting_approval"
        other = "The north quay is closed for repairs until the spring."
        id = about(answered(assistant, wrapped, "timed out", text=other))["id"]
        assert about(own.call("tracker_create", content={"title": other})) == {"held_by": id}
        third = "A new timetable for the summer is on the way."
        answered(assistant, wrapped, "Forbidden", "post", text=third)
        barred = own.call("tracker_create", content={"title": third})
        assert barred["isError"] and about(barred)["id"] in inbox(onceward)
        assert not service.effects and assistant.server.notes == [other, third]


class TestConfigured:
    def wrap(self, assistant: Assistant, onceward: Onceward, tools: Json) -> Client:
        onceward.configure({"wrap": {"notes": tools}})
        return assistant.wrap("--name", "notes")

    def test_an_approval_binds_the_arguments(self, assistant: Assistant,
                                             onceward: Onceward) -> None:
        client = self.wrap(assistant, onceward, {"*": {"approval": {}}, "add": {"ignore": "then"}})
        id = about(client.call("add", text="milk"))["id"]
        assert "milk" in onceward.run("review", id).expect(0).stdout
        approve(onceward, id)
        assert inbox(onceward) == [] and not client.call("notes").get("isError")
        for other in {"text": "tea"}, {"text": "milk", "then": "other"}:
            assert about(client.call("add", **other))["state"] == "awaiting_approval"
        assert text(client.call("add", text="milk")) == "note 1 added"
        rejected = inbox(onceward)[0]
        onceward.run("reject", rejected, "--note", "no tea")
        assert "no tea" in text(client.call("onceward_status", id=rejected))

    def test_an_ignored_request_id_is_a_key(self, assistant: Assistant, onceward: Onceward) -> None:
        client = self.wrap(assistant, onceward, {"add": {"approval": {}, "ignore": "request_id"}})
        approve(onceward, about(client.call("add", text="milk", request_id="a"))["id"])
        client.call("add", text="milk", request_id="b")
        assert sent(assistant) == [{"text": "milk", "request_id": "a"}]

    def test_verdicts_come_before_words(self, assistant: Assistant, onceward: Onceward) -> None:
        rules = {"rejected": [{"status": 1, "text": "lock timeout"}]}
        client = self.wrap(assistant, onceward, {"a*": {"verdicts": rules}})
        assert about(answered(assistant, client, "lock timeout", text="a"))["state"] == "failed"

    def test_one_lookup_serves_every_tool(self, assistant: Assistant, onceward: Onceward) -> None:
        client = self.wrap(assistant, onceward, {"*": {"lookup": {
            "mcp": {"tool": "notes", "answer": "text"}, "items": "/lines", "paging": "none",
            "match": {"": {"mentions": "{{content | without 'then'}}"}},
            "absence_is_proof_after": "0s"}}})
        assert about(client.call("add", text="milk 50", then="fail"))["state"] == "saved"
        assert "sent nothing" in text(client.call("add", text="milk 50", then="fail"))
        assert about(client.call("run", text="milk 5", then="fail lose"))["state"] == "failed"
        client.call("add", text="tea", password="hunter2hunter2")
        assert "hunter2" not in onceward.run("list").stdout

    def test_what_a_lookup_finds_keeps_no_credential(self, assistant: Assistant,
                                                     onceward: Onceward) -> None:
        onceward.env["API_TOKEN"] = "s3cret-of-the-server"
        client = self.wrap(assistant, onceward, {"add": {"lookup": {
            "mcp": {"tool": "notes"}, "items": "/notes", "paging": "none",
            "match": {"/text": {"mentions": "milk"}}, "result": {"text": "/text"}}}})
        assert about(client.call("add", text="milk s3cret-of-the-server",
                                 then="fail"))["state"] == "saved"
        assert "s3cret" not in onceward.run("list", "--json").stdout

    def test_a_read_back_asks_the_server(self, assistant: Assistant, onceward: Onceward) -> None:
        client = self.wrap(assistant, onceward, {"add": {"verify": {"readback": {
            "mcp": {"tool": "notes"}, "expect": {"/notes/0/text": "{{content.text}}"}}}}})
        assert about(client.call("add", text="milk"))["state"] == "confirmed"
        second = client.call("add", text="tea")
        assert about(second)["state"] == "saved" and "does not pass" in text(second)
        assert not client.call("add", text="jam").get("isError")

    def test_a_tool_that_publishes_gets_the_readers_checks(
            self, assistant: Assistant, onceward: Onceward, website: Website) -> None:
        url = website.publish("ferry", "Ferry", f"<p>{STORY}</p>")
        client = self.wrap(assistant, onceward, {"add": {"result": {"url": "/url"}, "verify": {
            "article": {"url": "{{result.url}}", "origin": website.url, "title": "Ferry",
                        "listing": website.url + "/",
                        "markdown": "{{content.text}}"}}}})
        states = [about(answered(assistant, client, said(json.dumps({"url": url})), text=story))[
            "state"] for story in (STORY, "Another story altogether, which is not there.")]
        assert states == ["publicly_verified", "saved"]

    def test_doctor_and_list_name_things(self, assistant: Assistant, onceward: Onceward) -> None:
        client = self.wrap(assistant, onceward, {"ad": {"ignore": "then"}})
        client.call("add", text="milk")
        assert 'did you mean "add"' in onceward.run("doctor").expect(1).stdout
        assistant.wrap().call("add", text="tea", password="hunter2hunter2")
        listed = onceward.run("list").stdout
        assert listed.count("notes.add") == 2 and "tea" in listed and "hunter2" not in listed
