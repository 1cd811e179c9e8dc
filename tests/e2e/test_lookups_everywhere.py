"""One table of lookup cases, run through every kind of operation that can have a lookup."""
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from support import Json, config
from support.assistant import Assistant
from support.mcp_client import about
from support.program import Onceward
from support.service import Service, refuse
from support.waiting import wait_for

PROOF: Json = {"paging": "none", "absence_is_proof_after": "0s"}
BY_REF: Json = {"match": {"/ref": "{{content.ref?}}"}}


@dataclass(frozen=True)
class Case:
    notes: list[str]  # What the destination has after a write of "milk" got an error.
    finding: str
    lookup: Json = field(default_factory=dict)
    duplicates: int = 0
    is_blind: bool = False  # A configured intent refuses such content before it sends anything.


CASES = {
    "one match": Case(["tea", "milk"], "found"),
    "two matches": Case(["milk", "milk"], "found", duplicates=1),
    "no match": Case(["tea"], "doubt"),
    "proved absent": Case(["tea"], "absent", PROOF),
    "too early for proof": Case(["tea"], "doubt", {**PROOF, "absence_is_proof_after": "1h"}),
    "no list in the answer": Case(["tea"], "doubt", {**PROOF, "items": "/missing"}),
    "nothing to match by": Case(["tea"], "doubt", BY_REF, is_blind=True),
    "nothing to prove by": Case(["tea"], "doubt", {**PROOF, **BY_REF}, is_blind=True),
}


@dataclass(frozen=True)
class Desk:
    onceward: Onceward
    service: Service
    assistant: Assistant

    def lookup(self, case: Case) -> Json:
        for note in case.notes:
            self.service.add({"text": note})
        return {**config.lookup(self.service, match={"/text": "{{content.text}}"}), **case.lookup}

    def configure_intent(self, case: Case) -> None:
        self.service.on_write = refuse(500)
        route = config.route(self.service, http={"url": self.service.url, "json": "{{content}}"})
        self.onceward.configure(config.tracker(route, lookup=self.lookup(case),
                                               retry={**config.IMPATIENT_RETRY, "attempts": 1}))

    def call_wrapped(self, lookup: Json) -> str:
        self.onceward.configure({"wrap": {"notes": {"add": {"lookup": lookup}}}})
        client = self.assistant.wrap("--name", "notes")
        return str(about(client.call("add", text="milk", then="lose, fail"))["id"])


def by_command(desk: Desk, case: Case) -> str:
    desk.configure_intent(case)
    return str(desk.onceward.send("a", content={"text": "milk"}).json.get("id", ""))


def by_api(desk: Desk, case: Case) -> str:
    desk.configure_intent(case)
    return str(desk.onceward.serve().put("a", {"text": "milk"}).json.get("id", ""))


def by_tool(desk: Desk, case: Case) -> str:
    desk.configure_intent(case)
    result = desk.assistant.start("mcp").call("tracker_create", content={"text": "milk"})
    return "" if "onceward/problem" in result["_meta"] else str(about(result)["id"])


def wrapped(desk: Desk, case: Case) -> str:
    return desk.call_wrapped(desk.lookup(case))


def wrapped_asking_its_server(desk: Desk, case: Case) -> str:
    desk.assistant.server.notes += case.notes
    return desk.call_wrapped({"mcp": {"tool": "notes"}, "items": "/notes",
                              "match": {"/text": "{{content.text}}"}, **case.lookup})


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("kind", [by_command, by_api, by_tool, wrapped, wrapped_asking_its_server])
def test_a_lookup_means_the_same(onceward: Onceward, service: Service, assistant: Assistant,
                                 kind: Callable[[Desk, Case], str], case: Case) -> None:
    id = kind(Desk(onceward, service, assistant), case)
    if not id:
        assert case.is_blind and not service.writes
        return
    record = onceward.record(id)
    finding = {"saved": "found", "unknown": "doubt"}.get(record["state"], "absent")
    assert (finding, len(record["duplicates"])) == (case.finding, case.duplicates)
    assert len(record["attempts"]) == 1 and '"kind":"lookup"' in onceward.run("export").stdout


def with_lookup(onceward: Onceward, service: Service, **changes: Json) -> None:
    lookup = config.lookup(service, **{"match": {"/text": "{{content.text}}"}, **changes})
    onceward.configure({"wrap": {"notes": {"add": {"lookup": lookup}}}})


def test_a_hidden_argument_proves_nothing(onceward: Onceward, service: Service,
                                          assistant: Assistant) -> None:
    onceward.configure({})
    call = {"text": "milk", "token": "t-123", "then": "fail"}
    client = assistant.wrap("--name", "notes")
    id = about(client.call("add", **call))["id"]
    client.leave()
    service.add({"token": "t-123"})
    with_lookup(onceward, service, **PROOF, match={"/token": "{{content.token}}"})
    assert about(assistant.wrap("--name", "notes").call("add", **call)) == {"held_by": id}
    assert assistant.server.notes == ["milk"]
    assert "was hidden" in onceward.run("export").stdout


def test_a_server_that_outlives_its_wrapper_may_still_act(onceward: Onceward, service: Service,
                                                          assistant: Assistant) -> None:
    with_lookup(onceward, service, **PROOF)
    client = assistant.wrap("--name", "notes")
    client.begin_call("add", text="milk", then="hold")
    assistant.server.held()
    client.kill()
    retried = assistant.wrap("--name", "notes").call("add", text="milk", then="hold")
    assert "held_by" in about(retried) and service.reads
    assert assistant.server.notes == ["milk"]


@pytest.mark.parametrize("who", ["serve", "resume"])
def test_others_look_for_a_wrapped_call(onceward: Onceward, service: Service, assistant: Assistant,
                                        who: str) -> None:
    with_lookup(onceward, service)
    client = assistant.wrap("--name", "notes")
    id = about(client.call("add", text="milk", then="fail"))["id"]
    client.leave()
    service.add({"text": "milk"})
    if who == "serve":
        onceward.serve()
    else:
        onceward.run("resume", id).expect(0)
    wait_for(lambda: bool(onceward.record(id)["complete"]), "the call to be found")
    assert assistant.server.notes == ["milk"]
