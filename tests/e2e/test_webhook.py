"""The `webhook` recipe, and `override`, which tells it what the receiver promises."""
import re

import pytest

from support import Json, config
from support.process import Outcome
from support.program import Onceward
from support.service import Service, accept, commit_then_cut, commit_then_fail, cut


def send(onceward: Onceward, service: Service, **changes: Json) -> Outcome:
    onceward.configure(config.recipe("webhook", {"url": service.url + "/hook/", "token": "s3cret"},
                                     **changes))
    return onceward.send("first", to="webhook", content={"title": "T", "tags": [1]})


def test_the_content_goes_as_it_is(onceward: Onceward, service: Service) -> None:
    assert send(onceward, service).expect(0).json["state"] == "delivery_started"
    [request] = service.requests
    assert (request.target, request.json) == ("/hook/", {"title": "T", "tags": [1]})
    assert request.headers["Authorization"] == "Bearer s3cret"


def test_a_lost_answer_waits_for_a_person(onceward: Onceward, service: Service) -> None:
    service.script(commit_then_cut())
    assert send(onceward, service).expect(7).json["needs_operator"]
    onceward.run("resume", "first").expect(7)
    assert len(service.writes) == 1


def test_a_declared_key_allows_a_resend(onceward: Onceward, service: Service) -> None:
    service.enforces_key = True
    service.script(commit_then_cut())
    send(onceward, service, override={"contract": config.KEY_CONTRACT}).expect(0)
    assert (len(service.writes), len(service.effects)) == (2, 1)


def test_a_key_declared_too_late_does_not_cover_the_doubt(onceward: Onceward,
                                                          service: Service) -> None:
    service.script(commit_then_cut())
    send(onceward, service).expect(7)
    send(onceward, service, override={"contract": config.KEY_CONTRACT}).expect(7)
    assert len(service.writes) == 1


QUOTED = {"contract": config.KEY_CONTRACT, "headers": {"Idempotency-Key": '"{{op.key}}"'}}


@pytest.mark.parametrize("override, spelling", [({"contract": config.KEY_CONTRACT}, "[0-9a-f]{32}"),
                                                (QUOTED, '"[0-9a-f]{32}"')])
def test_the_key_is_bare_unless_an_override_quotes_it(onceward: Onceward, service: Service,
                                                      override: Json, spelling: str) -> None:
    service.enforces_key = True
    service.script(commit_then_cut())
    send(onceward, service, override=override).expect(0)
    [key] = service.writes[0].headers.get_all("Idempotency-Key", [])
    assert re.fullmatch(spelling, key) and (len(service.writes), len(service.effects)) == (2, 1)


def test_an_attempt_in_doubt_is_not_repeated_with_a_quoted_key(onceward: Onceward,
                                                               service: Service) -> None:
    service.enforces_key = True
    service.on_write = commit_then_cut()
    assert not send(onceward, service, override={"contract": config.KEY_CONTRACT}).json["complete"]
    sent = len(service.writes)
    service.on_write = accept()
    assert not send(onceward, service, override=QUOTED).json["complete"]
    onceward.run("retry", "first").expect(7)
    assert (len(service.writes), len(service.effects)) == (sent, 1)


def test_an_override_adds_headers_a_lookup_and_a_check(onceward: Onceward,
                                                       service: Service) -> None:
    service.script(cut(), commit_then_fail(202))
    record = send(onceward, service, override=[
        {"lookup": config.lookup(service, match={"/title": "{{content.title}}"}, paging="none")},
        {"intent": "send", "step": "send", "route": "webhook", "absence_is_proof_after": "0",
         "headers": {"X-Request-Id": "{{op.key}}"}, "verify": config.readback(service)},
    ]).expect(0).json
    assert (record["state"], len(service.effects)) == ("confirmed", 1)
    assert service.writes[0].headers["X-Request-Id"] == service.writes[0].headers["Idempotency-Key"]


@pytest.mark.parametrize("override, message", [
    ({"contrct": "none"}, 'did you mean "contract"'),
    ({"contract": "key"}, "override.contract: a key needs its terms"),
    ({"route": "api", "contract": "natural"}, 'override.route: there is no route "api"'),
    ({"always": True}, "there is no lookup to change"),
    ("none", "override: expected"),
])
def test_an_override_that_cannot_work_is_refused(onceward: Onceward, service: Service,
                                                 override: Json, message: str) -> None:
    assert message in send(onceward, service, override=override).expect(2).json["detail"]
