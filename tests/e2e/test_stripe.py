"""The `stripe` recipe, on a mock."""
import json

import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.records import verdicts
from support.service import Honest, commit_then_cut, reply
from support.web import Response
from vendors.stripe import KEY, PAID, PAYMENT, Stripe, error


@pytest.fixture
def stripe(onceward: Onceward, ports: Ports) -> Stripe:
    mock = ports.enter_context(Stripe(ports))
    onceward.env["STRIPE_KEY"] = KEY
    onceward.configure(config.recipe("stripe", {"url": mock.url, "api_key": "${STRIPE_KEY}"},
                                     sandbox=True))
    return mock


def refund(onceward: Onceward, **changes: Json) -> Outcome:
    return onceward.send("first", to="stripe.refund",
                         content={"payment_intent": PAYMENT, "amount": 700, **changes})


@pytest.mark.parametrize("intent, content", [("refund", {"payment_intent": PAYMENT}),
                                             ("create_customer", {})])
def test_it_passes_the_drill(onceward: Onceward, stripe: Stripe, intent: str,
                             content: Json) -> None:
    report = onceward.run("drill", f"stripe.{intent}", "--content", json.dumps(content), "--json")
    assert report.expect(0).json["totals"] == {"passed": 10, "failed": 0, "not_tested": 0}
    assert len(stripe.effects) == 10


def test_a_500_that_the_key_would_replay_is_settled_by_the_list(onceward: Onceward,
                                                                stripe: Stripe) -> None:
    def fail_then_refund_more(honest: Honest) -> Response:
        answer = honest()
        for _ in range(250):
            stripe.add("refund", payment_intent=PAYMENT, amount=1)
        return answer

    stripe.fails_after_commit = True
    stripe.script(fail_then_refund_more)
    record = refund(onceward).expect(0).json
    assert (record["state"], record["result"]["id"]) == ("confirmed", stripe.effects[0]["id"])
    assert [item["amount"] for item in stripe.effects].count(700) == 1


def test_a_lost_customer_is_sought_only_among_recent_ones(onceward: Onceward,
                                                          stripe: Stripe) -> None:
    for _ in range(150):
        stripe.add("customer", created=1)
    stripe.script(commit_then_cut())
    onceward.send("first", to="stripe.create_customer", content={"name": "A & B [Ltd]"}).expect(0)
    assert [item["name"] for item in stripe.effects[150:]] == ["A & B [Ltd]"]
    after = stripe.requests[stripe.requests.index(stripe.writes[0]):]
    assert not any("starting_after" in request.query for request in after)


@pytest.mark.parametrize("answer, verdict", [
    (error(429, "Locked", code="lock_timeout"), "throttled"),
    (error(400, "Too fast", code="rate_limit"), "throttled"),
    (error(409, "In use", code="idempotency_key_in_use"), "unknown"),
    (error(400, "Other parameters", "idempotency_error"), "unknown"),
    (error(424, "A dependency failed"), "unknown"),
])
def test_it_sends_again_under_the_key(onceward: Onceward, stripe: Stripe, answer: Response,
                                      verdict: str) -> None:
    stripe.script(reply(answer))
    record = refund(onceward).expect(0).json
    assert verdicts(record) == [verdict, "applied"]
    assert len(stripe.effects) == 1


def test_the_key_holds_while_the_list_is_down(onceward: Onceward, stripe: Stripe) -> None:
    def lose_and_break_the_list(honest: Honest) -> Response | None:
        stripe.script_reads(reply(error(503, "Down")))
        return commit_then_cut()(honest)

    stripe.script(lose_and_break_the_list)
    refund(onceward).expect(0)
    assert (len(stripe.writes), len(stripe.effects)) == (2, 1)


@pytest.mark.parametrize("change, status, words", [
    ({"amount": None, "ammount": 5}, 2, "amount"),
    ({"amount": PAID + 1}, 5, "greater than unrefunded"),
    ({"payment_intent": "pi_other"}, 5, "No such payment_intent"),
])
def test_a_wrong_refund_moves_no_money(onceward: Onceward, stripe: Stripe, change: Json,
                                       status: int, words: str) -> None:
    assert words in refund(onceward, **change).expect(status).output
    assert stripe.effects == []


def test_a_refund_that_failed_is_not_confirmed(onceward: Onceward, stripe: Stripe) -> None:
    onceward.configure(config.recipe("stripe", {"url": stripe.url, "api_key": KEY},
                                     config.IMPATIENT_RETRY))
    stripe.refund_status = "failed"
    assert refund(onceward).expect(6).json["state"] == "saved"
    assert len(stripe.writes) == 1


def test_a_wrong_key_is_a_denial(onceward: Onceward, stripe: Stripe) -> None:
    onceward.run("doctor").expect(0)
    onceward.env["STRIPE_KEY"] = "sk_test_old"
    assert "make a new one" in onceward.run("doctor", "--json").expect(1).stdout
    refund(onceward).expect(4)
