"""A step that polls the job which the step before it has started."""
import pytest

from support import Json, config
from support.program import Onceward
from support.service import Behaviour, Honest, Service, commit_then_cut, refuse, reply
from support.web import Response, json_response

RUNNING = reply(json_response({"state": "building"}))
READY = reply(json_response({"state": "ready", "ip": "10.0.0.7"}))
FAILED = reply(json_response({"state": "error", "why": "no room"}))


def accepted(honest: Honest) -> Response:
    item = honest().json
    return json_response(item, 202, {"Location": f"/tasks/{item['id']}"})


def with_job(service: Service, *later: Json, first: Json = None, **changes: Json) -> Json:
    job = {"http": {"url": service.url, "follow": "{{result.task}}"}, "done": {"/state": "ready"},
           "failed": {"/state": "error"}, "result": {"ip": "/ip"}, **changes}
    first = first or config.step(config.route(service, result={"task": {"header": "Location"}}))
    return config.document(
        {"tracker": config.destination(first, {"name": "ready", "job": job}, *later)})


def announce(service: Service) -> Json:
    route = config.route(service)
    route["http"]["json"]["ip"] = "{{result.ip}}"
    return config.step(route, name="announce", lookup=config.lookup(service))


def test_the_next_step_waits_for_the_job_and_uses_its_result(onceward: Onceward,
                                                             service: Service) -> None:
    onceward.configure(with_job(service, announce(service)))
    service.script(accepted)
    service.script_reads(reply(Response(202)), refuse(503), RUNNING, READY)
    record = onceward.send("a").expect(0).json
    assert [each.path for each in service.requests] == ["/items", *["/tasks/1"] * 4, "/items"]
    assert service.effects[1]["ip"] == record["result"]["ip"] == "10.0.0.7"
    assert "the job is done" in onceward.run("status", "a", "--evidence").stdout


@pytest.mark.parametrize("answer, words", [(FAILED, "no room"), (RUNNING, "has not finished")])
def test_a_job_that_does_not_succeed_pauses_and_is_never_started_again(
        onceward: Onceward, service: Service, answer: Behaviour, words: str) -> None:
    onceward.configure(with_job(service, announce(service), patience="200ms"))
    service.script(accepted)
    service.on_read = answer
    for _ in range(2):
        outcome = onceward.send("a")
        assert not outcome.json["complete"] and words in outcome.json["summary"]
        assert "Saved" not in outcome.json["summary"]
    assert len(service.writes) == 1
    service.on_read = READY
    assert onceward.run("resume", "a", "--json").expect(0).json["complete"]
    assert len(service.writes) == 2


def test_a_poll_in_vain_is_no_news(onceward: Onceward, service: Service) -> None:
    onceward.configure(with_job(service, patience="200ms"))
    service.script(accepted)
    service.on_read = RUNNING
    revisions = []
    for _ in range(2):
        onceward.send("a")
        revisions.append(onceward.run("review", "a", "--json").json["revision"])
    assert revisions[0] == revisions[1] and len(service.reads) > 1


def test_a_poll_stays_on_its_origin(onceward: Onceward, service: Service) -> None:
    other = service.second_entrance()
    onceward.configure(with_job(service, patience="100ms"))
    service.script(reply(Response(202, headers={"Location": other.url + "/tasks/1"})))
    assert "outside the origin" in onceward.send("a").json["summary"] and not other.requests


def by_id(service: Service, **changes: Json) -> Json:
    """The item itself is the job, and is done as soon as it can be read."""
    first = config.step(config.route(service), lookup=config.lookup(service), **changes)
    return with_job(service, announce(service), first=first, done={"/key": "{{op.key}}"},
                    http={"url": service.url + "/items/{{result.id}}"}, result={"ip": "/url"})


def test_a_lost_202_is_found_and_then_polled(onceward: Onceward, service: Service) -> None:
    onceward.configure(by_id(service))
    service.script(commit_then_cut())
    assert onceward.send("a").expect(0).json["result"]["ip"] == service.effects[0]["url"]
    assert len(service.effects) == 2


def test_the_job_of_a_subject_that_exists_is_not_polled_again(onceward: Onceward,
                                                              service: Service) -> None:
    onceward.configure(by_id(service, creates=True))
    for id in "ab":
        onceward.send(id, "--subject", "web-1").expect(0)
    assert len(service.reads) == 1 and service.effects[2]["ip"] == service.effects[0]["url"]


def test_the_step_after_a_job_is_drilled(onceward: Onceward, service: Service) -> None:
    document = by_id(service)
    document["destinations"]["tracker"]["sandbox"] = True
    onceward.configure(document)
    assert "polled until it ends" in onceward.run("doctor").expect(0).stdout
    cases = onceward.run("drill", "tracker", "--json").expect(0).json["cases"]
    assert {row["result"] for row in cases} == {"passed"}
    assert "killed" in [row["case"] for row in cases if row.get("step") == "announce"]


def test_a_job_needs_its_starter_and_its_condition(onceward: Onceward, service: Service) -> None:
    document = with_job(service, done={})
    onceward.configure(document)
    assert "needs a condition" in onceward.run("doctor").expect(2).stderr
    next(iter(document["destinations"]["tracker"]["intents"].values()))["steps"].pop(0)
    onceward.configure(document)
    assert "follows the step that starts it" in onceward.run("doctor").expect(2).stderr
