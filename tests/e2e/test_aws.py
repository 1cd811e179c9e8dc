"""The `ec2` and `sqs` recipes, on mocks that do what AWS documents."""
import json

import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.records import verdicts
from support.service import commit_then_cut, cut, reply
from support.web import Response
from vendors.aws import KEYS, QUEUE, Ec2, Sqs, ec2_error, form, sqs_error

SERVER = {"image": "ami-12345678", "type": "t3.micro"}


@pytest.fixture
def ec2(onceward: Onceward, ports: Ports) -> Ec2:
    mock = ports.enter_context(Ec2(ports))
    configure_ec2(onceward, mock)
    return mock


def configure_ec2(onceward: Onceward, ec2: Ec2, keys: Json = None, **changes: Json) -> None:
    onceward.configure(config.recipe("ec2", {**KEYS, "url": ec2.url, **(keys or {})}, **changes))


def launch(onceward: Onceward, id: str = "first", name: str = "web-1") -> Outcome:
    return onceward.send(id, "--subject", name, to="ec2", content=SERVER)


def test_a_name_stays_text_and_is_launched_once(onceward: Onceward, ec2: Ec2) -> None:
    name = "web&MaxCount=9 +é<%41>"
    configure_ec2(onceward, ec2, {"session_token": "temporary/token=="})
    assert launch(onceward, name=name).expect(0).json["state"] == "confirmed"
    assert {"key": "Name", "value": name} in ec2.effects[0]["tagSet"]
    assert form(ec2.writes[0])["MaxCount"] == "1"
    assert ec2.writes[0].headers["X-Amz-Security-Token"] == "temporary/token=="
    launch(onceward, "second", name).expect(3)
    assert len(ec2.writes) == 1


def test_the_token_makes_a_resend_safe_while_reads_lag(onceward: Onceward, ec2: Ec2) -> None:
    ec2.script(commit_then_cut())
    ec2.lagging_reads = 3
    assert launch(onceward).expect(0).json["state"] == "confirmed"
    assert (len(ec2.writes), len(ec2.effects)) == (2, 1)


def test_with_no_contract_it_only_looks(onceward: Onceward, ec2: Ec2) -> None:
    configure_ec2(onceward, ec2, override={"contract": "none"})
    ec2.script(commit_then_cut())
    ec2.lagging_reads, ec2.empty_pages = 7, 2
    assert launch(onceward).expect(0).json["result"] == {"id": ec2.effects[0]["instanceId"]}
    assert len(ec2.writes) == 1


def test_an_instance_is_confirmed_only_when_it_runs(onceward: Onceward, ec2: Ec2) -> None:
    configure_ec2(onceward, ec2, retry=config.IMPATIENT_RETRY)
    ec2.state = "pending"
    record = launch(onceward).expect(6).json
    assert record["state"] == "saved" and '"pending"' in record["checks"][0]["detail"]
    ec2.state = "running"
    onceward.run("resume", "first").expect(0)
    assert len(ec2.writes) == 1


@pytest.mark.parametrize("answer, verdict, detail", [
    (ec2_error(503, "RequestLimitExceeded"), "throttled", "RequestLimitExceeded: No."),
    (ec2_error(503, "EC2ThrottledException"), "throttled", "EC2ThrottledException"),
    (ec2_error(500, "InsufficientInstanceCapacity"), "throttled", "another type"),
    (ec2_error(503, "InsufficientVolumeCapacity"), "throttled", "InsufficientVolumeCapacity"),
    (ec2_error(503, "Unavailable"), "unknown", "Unavailable"),
    (ec2_error(400, "IncompleteSignature"), "denied", "IncompleteSignature"),
    (ec2_error(500, "InternalError"), "unknown", "InternalError"),
    (ec2_error(400, "IdempotentParameterMismatch"), "unknown", "may exist"),
    (ec2_error(400, "IdempotentInstanceTerminated"), "unknown", "have ended"),
    (ec2_error(400, "InvalidAMIID.NotFound"), "rejected", "InvalidAMIID.NotFound"),
    (ec2_error(400, "PendingVerification"), "denied", "PendingVerification"),
    (ec2_error(403, "UnauthorizedOperation"), "denied", "ec2:CreateTags"),
    (Response(200, b"<RunInstancesResponse><instancesSet>"), "unknown", "not well-formed XML"),
])
def test_each_error_has_its_verdict(onceward: Onceward, ec2: Ec2, answer: Response, verdict: str,
                                    detail: str) -> None:
    ec2.script(reply(answer))
    attempt = launch(onceward).json["attempts"][0]
    assert attempt["verdict"] == verdict and detail in attempt["detail"]


def test_a_wrong_key_is_denied(onceward: Onceward, ec2: Ec2) -> None:
    configure_ec2(onceward, ec2, {"secret_key": "another"})
    assert "AuthFailure" in launch(onceward).expect(4).json["summary"]
    assert len(ec2.requests) == 2  # A new ledger asks first.


def test_doctor_tries_the_keys(onceward: Onceward, ec2: Ec2) -> None:
    onceward.run("doctor").expect(0)
    configure_ec2(onceward, ec2, {"secret_key": "another"})
    assert "AuthFailure" in onceward.run("doctor", "--json").expect(1).stdout
    assert ec2.writes == []


def test_no_key_reaches_the_ledger(onceward: Onceward, ec2: Ec2) -> None:
    keys = [KEYS["access_key"], KEYS["secret_key"], "temporary/token=="]
    configure_ec2(onceward, ec2, {"session_token": keys[-1]})
    ec2.script(reply(ec2_error(403, " ".join(keys))))
    kept = launch(onceward).expect(4).output.encode() + onceward.ledger_bytes()
    assert [key for key in keys if key.encode() in kept] == []


@pytest.fixture
def sqs(ports: Ports) -> Sqs:
    return ports.enter_context(Sqs(ports))


def enqueue(onceward: Onceward, sqs: Sqs, content: Json = None, queue: str = QUEUE,
            **changes: Json) -> Outcome:
    onceward.configure(config.recipe("sqs", {**KEYS, "url": sqs.url, "queue": queue}, **changes))
    return onceward.send("first", to="sqs", content=content or {"body": "Hello"})


def test_a_message_is_sent_again_within_its_keys_life(onceward: Onceward, sqs: Sqs) -> None:
    sqs.script(reply(sqs_error(400, "RequestThrottled")), commit_then_cut())
    record = enqueue(onceward, sqs, {"body": {"job": 1}, "group": 7}).expect(0).json
    assert verdicts(record) == ["throttled", "unknown", "applied"]
    assert record["state"] == "delivery_started"
    [message] = sqs.effects
    assert (json.loads(message["MessageBody"]), message["MessageGroupId"]) == ({"job": 1}, "7")


@pytest.mark.parametrize("name, verdict", [("ThrottlingException", "throttled"),
                                           ("ServiceUnavailable", "unknown")])
def test_the_name_of_a_503_decides(onceward: Onceward, sqs: Sqs, name: str, verdict: str) -> None:
    sqs.script(reply(sqs_error(503, name)))
    assert enqueue(onceward, sqs).expect(0).json["attempts"][0]["verdict"] == verdict
    assert len(sqs.effects) == 1


@pytest.mark.parametrize("timeout, status, sends", [("270s", 0, 2), ("5m", 7, 1)])
def test_a_resend_must_end_within_five_minutes(onceward: Onceward, sqs: Sqs, timeout: str,
                                               status: int, sends: int) -> None:
    sqs.script(cut())
    enqueue(onceward, sqs, override={"timeout": timeout}).expect(status)
    assert len(sqs.writes) == sends


@pytest.mark.parametrize("queue, status, words", [(QUEUE.removesuffix(".fifo"), 2, "FIFO"),
                                                  (QUEUE.replace("jobs", "gone"), 5, "HTTP 400")])
def test_a_wrong_queue_is_refused(onceward: Onceward, sqs: Sqs, queue: str, status: int,
                                  words: str) -> None:
    assert words in enqueue(onceward, sqs, queue=queue).expect(status).output
