"""A route's `before`, the memory of a subject, an intent's `doctor`, and checks that must wait."""
from datetime import datetime, timedelta, timezone

import pytest

from support import Json, config
from support.ports import Ports
from support.program import ROOT, Onceward
from support.records import path_of
from support.service import Service, commit_then_cut, cut, refuse
from support.website import Website

REVISION = {"digest": ["/title", "/labels/*/name"]}


def read_all(service: Service) -> Json:
    return {"http": {"url": f"{service.url}/items"}, "result": {"items": ""}}


def guarded(service: Service, **changes: Json) -> Json:
    """Refuses once the tracker has an item."""
    guard = {"if": "{{read.items}}", "unless": "{{content.anyway?}}",
             "refuse": "item {{read.items.0.id}} is there; see {{content.title | shell}}"}
    return config.route(service, before=[read_all(service), guard], **changes)


def test_a_guard_stops_the_write_and_every_other_route(onceward: Onceward,
                                                       service: Service) -> None:
    other = service.second_entrance()
    onceward.configure(config.tracker(guarded(service), config.route(other, "hook")))
    onceward.send("first").expect(0)
    record = onceward.send("second", content={"title": "a; b"}).expect(5).json
    assert "item 1 is there; see 'a; b'" in record["summary"]
    assert (len(service.writes), other.requests) == (1, [])
    onceward.send("third", content={"title": "c", "anyway": True}).expect(0)


def test_a_withheld_write_fails_though_its_lookup_cannot_be_read(onceward: Onceward,
                                                                 service: Service) -> None:
    onceward.configure(config.tracker(guarded(service), lookup=config.lookup(service)))
    service.on_read = refuse(404)
    assert onceward.send("first").expect(5).json["state"] == "failed"
    assert service.writes == []


def test_a_refusal_by_a_guard_never_ends_an_earlier_doubt(onceward: Onceward,
                                                          service: Service) -> None:
    onceward.configure(config.tracker(guarded(service, contract="natural")))
    service.script(commit_then_cut())
    record = onceward.send("first").expect(7).json
    assert (record["state"], path_of(record)) == ("unknown", ["api unknown", "api rejected"])


def test_a_refusal_by_a_guard_never_lifts_a_denial(onceward: Onceward, service: Service) -> None:
    other = service.second_entrance()
    guard = {"if": "{{content.draft?}}", "refuse": "it is a draft"}
    onceward.configure(config.tracker(config.route(service, before=[guard]),
                                      config.route(other, "hook")))
    service.script(refuse(403))
    onceward.send("denied").expect(4)
    onceward.send("withheld", content={"title": "a", "draft": True}).expect(5)
    service.down()
    record = onceward.send("in-an-outage").json
    assert (set(path_of(record)), other.requests) == ({"api not_sent"}, [])


@pytest.mark.parametrize("status, expected", [
    (503, ["api not_sent", "hook applied"]), (403, ["api denied"]), (429, ["api throttled"] * 3)])
def test_a_failed_read_is_the_verdict_of_the_unsent_write(
        onceward: Onceward, service: Service, status: int, expected: list[str]) -> None:
    onceward.configure(config.tracker(guarded(service),
                                      config.route(service.second_entrance(), "hook")))
    service.on_read = refuse(status)
    assert path_of(onceward.send("first").json) == expected
    assert service.writes == []


def test_each_makes_a_request_for_every_item_and_repeats_a_lost_one(onceward: Onceward,
                                                                    service: Service) -> None:
    labels = {"each": "{{content.labels | list}}", "result": {"ids": {"first_of": ["/no", "/id"]}},
              "http": {"method": "POST", "url": service.url, "json": {"label": "{{item}}"}}}
    http = {"url": service.url, "json": {"labels": "{{read.ids}}"}}
    onceward.configure(config.tracker(config.route(service, before=[labels], http=http)))
    service.script(cut())
    record = onceward.send("first", content={"labels": "red, blue"}).expect(0).json
    assert path_of(record) == ["api applied"]
    onceward.send("second", content={}).expect(0)
    assert [item.get("label", item.get("labels")) for item in service.effects] == [
        "red", "blue", [1, 2], []]
    too_many = onceward.send("third", content={"labels": list(range(101))}).expect(2)
    assert "content.labels has 101 items" in too_many.json["detail"]


def test_the_last_result_shows_a_change_until_the_subject_is_released(onceward: Onceward,
                                                                      service: Service) -> None:
    before = [{"http": {"url": f"{service.url}/items/{{{{last.id | or '0'}}}}"},
               "verdicts": {"applied": [404]}, "result": {"revision": REVISION}},
              {"if": "{{last.revision?}}", "unless": "{{read.revision | is last.revision}}",
               "refuse": "it was edited"}]
    route = config.route(service, before=before, result={"id": "/id", "revision": REVISION},
                         http={"url": service.url, "json": "{{content}}"})
    onceward.configure(config.tracker(route, per_subject="latest"))

    def send(id: str) -> int:
        content = {"title": id, "labels": [{"name": "red", "uses": 1}]}
        return onceward.send(id, "--subject", "page", content=content).status

    assert send("first") == 0
    service.effects[-1]["labels"][0]["uses"] = 2
    assert send("second") == 0
    service.effects[-1]["labels"][0]["name"] = "blue"
    assert (send("third"), len(service.effects)) == (5, 2)
    onceward.run("release", "tracker", "page").expect(0)
    assert send("fourth") == 0


def test_a_changed_guard_is_a_changed_plan_but_its_words_are_not(onceward: Onceward,
                                                                 service: Service) -> None:
    route = guarded(service)
    onceward.configure(config.tracker(route))
    service.down()
    onceward.send("first").expect(6)
    route["before"][1]["refuse"] = "other words"
    onceward.configure(config.tracker(route))
    assert "have changed" not in onceward.send("first").json["summary"]
    del route["before"][1]["unless"]
    onceward.configure(config.tracker(route))
    assert "have changed" in onceward.send("first").json["summary"]


def test_doctor_makes_the_reads_of_an_intent(onceward: Onceward, service: Service) -> None:
    reads = [read_all(service), {"unless": "{{read.items}}", "refuse": "the project is empty"}]
    onceward.configure(config.tracker(config.route(service), doctor=reads))
    assert "the project is empty" in onceward.run("doctor").expect(1).stdout
    service.add({})
    assert "answers as expected" in onceward.run("doctor").expect(0).stdout
    service.on_read = refuse(401)
    assert "HTTP 401" in onceward.run("doctor").expect(1).stdout
    assert service.writes == []


@pytest.mark.parametrize("before, message", [
    ({"refuse": "no"}, "would refuse everything"),
    ({"refuse": "no", "if": "read.id"}, "expected one placeholder"),
    ({"refuse": "no", "if": "{{read.id}}"}, "needs a request in `before`"),
    ({"http": {"url": "http://127.0.0.1/{{item}}"}}, "only in a request with `each`"),
    ({"http": {"url": "http://127.0.0.1/"}, "result": {"id": {"digest": []}}}, "list of pointers"),
    ({"http": {"url": "http://127.0.0.1/"}, "result": {"id": {"maybe": "/id"}}}, "unknown key")])
def test_a_mistake_is_named(onceward: Onceward, service: Service, before: Json,
                            message: str) -> None:
    onceward.configure(config.tracker(config.route(service, before=[before])))
    assert message in onceward.run("doctor").expect(2).stderr


def test_checks_wait_for_a_date_and_patience_starts_then(onceward: Onceward, service: Service,
                                                         ports: Ports) -> None:
    website = ports.enter_context(Website(ports))
    article = {"url": f"{website.url}/page/", "not_before": "{{content.date}}"}
    onceward.configure(config.tracker(config.route(service), verify={"article": article},
                                      retry={**config.QUICK_RETRY, "patience": "1ms"}))
    date = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(seconds=2)
    content = {"title": "Soon", "markdown": "Text.\n", "date": date.isoformat()}
    assert "scheduled" in onceward.send("first", content=content).expect(6).json["summary"]
    record = onceward.send("first", content=content).expect(6).json
    assert website.requests and datetime.fromisoformat(record["updated_at"]) >= date

    website.requests.clear()
    later = {**content, "date": "2999-01-01"}
    summary = onceward.send("second", content=later).expect(6).json["summary"]
    assert "in the future" in summary and "2999-01-01" in summary
    assert website.requests == []


def test_the_manuals_example_is_a_sound_recipe(onceward: Onceward, service: Service) -> None:
    page = (ROOT / "docs" / "recipes" / "writing.md").read_text()
    onceward.write("wiki.yaml", page.partition("```yaml\n")[2].partition("```")[0])
    wiki = {"recipe": "wiki.yaml", "with": {"url": service.url, "token": "a-wiki-token"}}
    onceward.configure(config.document({"wiki": wiki}))
    onceward.run("doctor").expect(0)
    onceward.send("first", "--subject", "home", to="wiki", content={"text": "Hello"}).expect(0)
    assert [request.method for request in service.writes] == ["POST", "PUT"]
