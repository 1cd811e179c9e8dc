"""A result that a person enters: it is checked at the destination, and can be corrected."""
import json

import pytest

from support import Json, config
from support.people import Caller, callers, expect
from support.process import Outcome
from support.program import Onceward
from support.service import Service, commit_then_cut, refuse


def result(service: Service, id: Json) -> Json:
    return {"id": id, "url": f"{service.url}/items/{id}"}


def resolve(onceward: Onceward, service: Service, id: Json, *more: str) -> Outcome:
    return onceward.run("resolve", "a", "applied", "--attempt", "1", "--note", "seen", "--result",
                        json.dumps(result(service, id)), *more)


@pytest.mark.parametrize("way", ["lookup", "readback", "adopt"])
def test_a_mistyped_id_is_refused(onceward: Onceward, service: Service, way: str) -> None:
    step = config.step(config.route(service), creates=True)
    ways = {"lookup": config.destination({**step, "lookup": config.lookup(service)}),
            "readback": config.destination(step, verify=config.readback(service)),
            "adopt": config.destination(
                step, adopt=[{"http": {"url": service.url + "/items/{{result.id}}"}}])}
    onceward.configure(config.document({"tracker": ways[way]}, retry=config.IMPATIENT_RETRY))
    service.script(commit_then_cut())
    service.lagging = True
    onceward.send("a", "--subject", "page").expect(7)
    service.lagging = False

    refusal = resolve(onceward, service, 7).expect(2).stderr
    assert ('"id":1' if way == "lookup" else "404") in refusal
    onceward.run("status", "a").expect(7)
    resolve(onceward, service, "1").expect(0)
    assert len(service.writes) == 1


def test_an_operator_who_is_sure_needs_no_confirmation(onceward: Onceward,
                                                       service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), retry=config.IMPATIENT_RETRY,
                                      lookup=config.lookup(service)))
    service.script(commit_then_cut())
    service.lagging = True
    onceward.send("a").expect(7)
    service.lagging = False
    resolve(onceward, service, 7, "--unchecked").expect(0)
    onceward.run("correct", "a", "--result", json.dumps(result(service, 8))).expect(2)
    record = onceward.run("correct", "a", "--json", "--result", json.dumps(result(service, 1)))
    assert record.expect(0).json["result"]["id"] == 1 and len(service.writes) == 1


def test_a_correction_reaches_the_subject_and_creates_nothing(onceward: Onceward,
                                                              service: Service) -> None:
    edit = {"name": "api", "http": {"url": service.url + "/items/{{result.id}}/edits"}}
    onceward.configure(config.document(
        {"tracker": config.destination(config.step(config.route(service), creates=True),
                                       config.step(edit, name="edit"), per_subject="latest")},
        callers=callers()))
    server = onceward.serve()
    bot, ops = Caller(server, "bot"), Caller(server, "ops")
    service.script(commit_then_cut(), refuse(404), refuse(404))
    bot.put("a", subject="page")
    ops.act("a", "resolve",
            {"outcome": "applied", "attempt": 1, "note": "seen", "result": result(service, 7)})
    expect(bot.put("b", subject="page"), 424, state="failed")

    expect(bot.act("a", "correct", {"result": result(service, 1)}), 403)
    expect(ops.act("b", "correct", {"result": result(service, 1)}), 409)
    expect(ops.act("a", "correct", {"result": result(service, 1)}), 424, result=result(service, 1))
    expect(ops.act("b", "retry"), 200)
    expect(bot.put("c", subject="page"), 200)
    assert [write.path for write in service.writes] == [
        "/items", *["/items/7/edits"] * 2, *["/items/1/edits"] * 2]
