"""What a template makes of a caller's content, and what a route makes of the answer."""
import sys

import pytest

from support import Json, config
from support.program import Onceward
from support.records import verdicts
from support.service import Service, commit_then_cut, refuse


def posting(service: Service, path: str = "/items", **http: Json) -> Json:
    return config.tracker({"name": "api", "http": {"url": service.url + path, **http}})


def running(script: str, **changes: Json) -> Json:
    return {"name": "script", "exec": {"argv": ["sh", "-c", script, "sh", "{{content.title}}"]},
            **changes}


def test_content_is_data(onceward: Onceward, service: Service) -> None:
    content = {"text": '{{op.key}} ${HOME} "a/b"', "big": 2**63 - 1, "nested": {"list": [1, None]}}
    onceward.configure(posting(service, "/items/{{content.text}}?q={{content.text}}", json={
        "text": "<{{content.text}}{{content.absent?}}>", "big": "{{content.big}}",
        "list": "{{content.nested.list}}", "absent": "{{content.absent?}}"}))
    onceward.send("a", content=content).expect(0)
    [write] = service.writes
    assert write.json == {"text": f"<{content['text']}>", "big": 2**63 - 1, "list": [1, None]}
    assert write.query == {"q": content["text"]} and write.path.count("/") == 2


@pytest.mark.parametrize("content, said", [
    ({"folder": "f"}, "content.note"), ({"folder": "f", "note": "a\r\nX: y"}, "line break"),
    ({"folder": "..", "note": "n"}, "..")])
def test_content_that_does_not_fit_is_not_recorded(onceward: Onceward, service: Service,
                                                   content: Json, said: str) -> None:
    onceward.configure(posting(service, "/{{content.folder}}/items",
                               headers={"X-Note": "{{content.note}}"}))
    assert said in onceward.send("a", content=content).expect(2).json["detail"]
    assert onceward.record("a")["code"] == "not_found" and not service.requests


def test_a_status_can_be_read_otherwise(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service, verdicts={"throttled": [503]})))
    service.script(refuse(503))
    assert verdicts(onceward.send("a").expect(0).json) == ["throttled", "applied"]


def test_without_items_404_is_no_match(onceward: Onceward, service: Service) -> None:
    lookup = {"http": {"url": f"{service.url}/items/1"}, "result": {"id": "/id", "url": "/url"},
              "paging": "none", "absence_is_proof_after": "0ms"}
    onceward.configure(config.tracker(config.route(service), lookup=lookup))
    service.script(refuse(500), commit_then_cut())
    assert onceward.send("a").expect(0).json["result"]["id"] == 1
    assert len(service.writes) == 2


def test_a_command_that_failed_is_looked_up_by_its_key(onceward: Onceward) -> None:
    look = """printf '[{"key": "%s"}]' "$(cut -d' ' -f1 made)" """
    onceward.configure(config.tracker(
        running('echo "$ONCEWARD_KEY $1" >>made; exit 1'),
        lookup={"exec": {"argv": ["sh", "-c", look]}, "items": "",
                "match": {"/key": "{{op.key}}"}}))
    assert verdicts(onceward.send("a", content={"title": "$(id); *"}).expect(0).json) == ["unknown"]
    assert (onceward.folder / "made").read_text()[32:] == " $(id); *\n"


def test_a_missing_program_gives_way_and_a_listed_exit_is_believed(onceward: Onceward) -> None:
    onceward.configure(config.tracker({"name": "gone", "exec": {"argv": [sys.executable + "-not"]}},
                                      running("exit 77", verdicts={"denied": [77]})))
    assert verdicts(onceward.send("a").expect(4).json) == ["not_sent", "denied"]


def test_content_that_a_first_lookup_cannot_use_is_not_recorded(onceward: Onceward,
                                                                service: Service) -> None:
    first = config.lookup(service, match={"/ref": "{{content.ref}}"})
    onceward.configure(config.tracker(config.route(service),
                                      lookup=config.lookup(service, ask_first=first)))
    assert "content.ref" in onceward.send("a", content={"title": "T"}).output
    onceward.send("a", content={"title": "T", "ref": "r"}).expect(0)
    assert len(service.effects) == 1
