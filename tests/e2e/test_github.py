"""The `github` recipe, on a mock."""
import time

import pytest

from support import Json, config
from support.ports import Ports
from support.program import Onceward
from support.records import first_verdict, seconds_to_wait, verdicts
from support.service import Behaviour, Honest, accept, commit_then, commit_then_cut, cut, reply
from support.web import Response, json_response
from vendors.github import REPO, TOKEN, GitHub, error

ISSUE = "github.create_issue"


def configure(onceward: Onceward, github: GitHub, retry: Json = None, **changes: str) -> None:
    onceward.configure(config.recipe(
        "github", {"url": github.url, "repo": REPO, "token": TOKEN, **changes}, retry))


@pytest.fixture
def github(onceward: Onceward, ports: Ports) -> GitHub:
    mock = ports.enter_context(GitHub(ports))
    configure(onceward, mock)
    return mock


def test_a_lost_issue_is_found_on_a_later_page_though_closed(onceward: Onceward,
                                                             github: GitHub) -> None:
    for number in range(650):
        github.add(title="Old" if number < 500 else "Recent",
                   updated=time.time() - (86400 if number < 500 else 0))

    def lose_then_close_and_quote(honest: Honest) -> None:
        honest()
        github.effects[-1]["state"] = "closed"
        github.add(title="Fix", body=github.effects[-1]["body"], pull_request={})

    github.script(lose_then_close_and_quote)
    record = onceward.send("first", to=ISSUE, content={"title": " T\n", "body": "B"}).expect(0).json
    assert (record["state"], record["result"]["number"]) == ("confirmed", 651)
    assert record["duplicates"] == [] and len(github.writes) == 1
    assert len([request for request in github.requests if "since" in request.query]) == 2


def test_a_comment_answered_with_502_is_not_repeated(onceward: Onceward, github: GitHub) -> None:
    github.add(title="Busy")
    for _ in range(120):
        github.add(issue=1, body="Me too.")
    github.script(commit_then(error(502, "Server Error")))
    record = onceward.send("first", to="github.comment", content={"issue": 1, "body": "B"}).json
    assert (record["state"], record["result"]["id"]) == ("confirmed", github.effects[-1]["id"])
    assert len(github.writes) == 1


def test_a_reply_that_quotes_a_comment_is_not_taken_for_it(onceward: Onceward,
                                                           github: GitHub) -> None:
    def quote_and_cut(honest: Honest) -> None:
        honest()
        ours = github.effects[-1]
        ours["body"] = "".join(f"> {line}\n" for line in ours["body"].splitlines())

    configure(onceward, github, config.IMPATIENT_RETRY)
    github.add(title="Busy")
    github.script(quote_and_cut)
    onceward.send("first", to="github.comment", content={"issue": 1, "body": "B"}).expect(7)


def test_an_issue_that_is_not_found_is_not_sent_again(onceward: Onceward, github: GitHub) -> None:
    configure(onceward, github, config.IMPATIENT_RETRY)
    github.script(cut())
    assert onceward.send("first", to=ISSUE).expect(7).json["needs_operator"]
    assert len(github.writes) == 1


def test_a_rate_limit_is_waited_out(onceward: Onceward, github: GitHub) -> None:
    reset = int(time.time()) + 2
    github.script(reply(error(
        403, "API rate limit exceeded", x_ratelimit_remaining="0", x_ratelimit_reset=str(reset))))
    record = onceward.send("first", to=ISSUE).expect(0).json
    assert verdicts(record) == ["throttled", "applied"]
    assert github.effects[0]["updated"] >= reset


@pytest.mark.parametrize("answer, seconds", [
    (error(403, "You have exceeded a secondary rate limit", x_ratelimit_remaining="99"), 60),
    (error(403, "Slow down", retry_after="300"), 300),
    (error(429, "Too Many Requests"), 60),
])
def test_a_secondary_limit_sets_the_wait(onceward: Onceward, github: GitHub, answer: Response,
                                         seconds: int) -> None:
    github.script(reply(answer))
    onceward.start_send("first", to=ISSUE)
    entry = first_verdict(onceward, "first")
    assert entry["verdict"] == "throttled" and abs(seconds_to_wait(entry) - seconds) < 20


@pytest.mark.parametrize("write", [commit_then_cut(), accept()], ids=["lookup", "read-back"])
def test_a_read_waits_out_a_rate_limit(onceward: Onceward, github: GitHub,
                                       write: Behaviour) -> None:
    times: list[float] = []

    def limit_then_answer(honest: Honest) -> Response:
        times.append(time.time())
        return honest() if times[1:] else error(403, "Slow down", retry_after="1")

    github.script(write)
    github.script_reads(*[limit_then_answer] * 2)
    assert onceward.send("first", to=ISSUE).expect(0).json["state"] == "confirmed"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("write, status", [(commit_then_cut(), 7), (accept(), 6)],
                         ids=["lookup", "read-back"])
def test_an_endless_rate_limit_ends_patience(onceward: Onceward, github: GitHub, write: Behaviour,
                                             status: int) -> None:
    configure(onceward, github, config.IMPATIENT_RETRY)
    github.script(write)
    github.script_reads(accept(), *[reply(error(403, "Slow down", retry_after="1"))] * 3)
    assert onceward.send("first", to=ISSUE).expect(status).json["needs_operator"]


@pytest.mark.parametrize("to", [ISSUE, "github.comment"])
def test_a_read_back_waits_for_the_quota(onceward: Onceward, github: GitHub, to: str) -> None:
    times: list[float] = []

    def use_up_the_quota(honest: Honest) -> Response:
        times.append(reset := int(time.time()) + 2)
        github.script_reads(reply(error(403, "API rate limit exceeded",
                                        x_ratelimit_remaining="0",
                                        x_ratelimit_reset=str(reset))))
        return honest()

    github.add(title="Busy")
    github.script(use_up_the_quota)
    onceward.send("first", to=to, content={"issue": 1, "title": "T", "body": "B"}).expect(0)
    assert time.time() >= times[0]


@pytest.mark.parametrize("item, reason", [
    ({"field": "body", "code": "custom", "message": "body is too long"}, ": body is too long"),
    ({"field": "title", "code": "missing_field"}, "missing_field"),
    ("the issue is locked", ": the issue is locked"),
])
def test_a_422_gives_its_reason(onceward: Onceward, github: GitHub, item: Json,
                                reason: str) -> None:
    github.script(reply(json_response(
        {"message": "Validation Failed", "errors": [item]}, 422)))
    assert reason in onceward.send("first", to=ISSUE).expect(5).json["summary"]


def test_any_other_403_is_a_denial(onceward: Onceward, github: GitHub) -> None:
    github.script(reply(error(403, "Resource not accessible by integration",
                              x_ratelimit_remaining="4999")))
    assert "write access" in onceward.send("first", to=ISSUE).expect(4).json["summary"]


@pytest.mark.parametrize("change, status, words", [
    ({"token": "expired"}, 4, "make a new one"),
    ({"repo": "team/other"}, 4, "no such repository"),
    ({"repo": "https://github.com/team/tickets"}, 2, "with.repo: expected OWNER/NAME"),
])
def test_a_wrong_setting_is_named(onceward: Onceward, github: GitHub, change: dict[str, str],
                                  status: int, words: str) -> None:
    configure(onceward, github, **change)
    assert words in onceward.send("first", to=ISSUE).expect(status).output
    assert words in onceward.run("doctor", "--json").stdout


def test_a_changed_issue_is_not_confirmed(onceward: Onceward, github: GitHub) -> None:
    def store_another_title(honest: Honest) -> Response:
        answer = honest()
        github.effects[0]["title"] = "é" * 200 + " and another"
        return answer

    configure(onceward, github, config.IMPATIENT_RETRY)
    github.script(store_another_title)
    record = onceward.send("first", to=ISSUE, content={"title": "é" * 201}).expect(6).json
    assert record["state"] == "saved"
    assert record["checks"][0]["detail"].endswith(f'is …{"é" * 20} and another", not …{"é" * 21}"')
