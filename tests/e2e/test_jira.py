"""The `jira` recipe, on a mock."""
import pytest

from support import Json, config
from support.ports import Ports
from support.program import Onceward
from support.service import Honest, commit_then_cut
from vendors.jira import EMAIL, PROJECT, TOKEN, Jira

ISSUE = {"summary": " Disk full ", "description": "On *db-2*."}


@pytest.fixture
def jira(onceward: Onceward, ports: Ports) -> Jira:
    mock = ports.enter_context(Jira(ports))
    onceward.env["JIRA_TOKEN"] = TOKEN
    arguments = {"url": mock.url, "email": EMAIL, "token": "${JIRA_TOKEN}", "project": PROJECT}
    onceward.configure(config.recipe("jira", arguments, sandbox=True))
    return mock


def test_it_passes_the_drill(onceward: Onceward, jira: Jira) -> None:
    report = onceward.run("drill", "jira", "--json").expect(0).json
    assert report["totals"] == {"passed": 18, "failed": 0, "not_tested": 0}
    assert len(jira.effects) == 18


def test_a_lost_issue_is_found_once_the_index_has_it(onceward: Onceward, jira: Jira) -> None:
    def lose_among_others(honest: Honest) -> None:
        honest()
        for _ in range(120):
            jira.add()

    jira.lag = 5
    jira.script(lose_among_others)
    record = onceward.send("first", to="jira.create_issue", content=ISSUE).expect(0).json
    assert (record["state"], record["result"]["url"]) == ("confirmed", jira.url + "/browse/OPS-1")
    assert len(jira.writes) == 1 and jira.effects[0]["fields"]["description"] == "On *db-2*."


def test_a_lost_comment_is_found_on_a_later_page(onceward: Onceward, jira: Jira) -> None:
    issue = jira.add()
    for _ in range(120):
        jira.add(issue=issue["id"], body="Fixed.")
    jira.script(commit_then_cut())
    sent = onceward.send("first", to="jira.comment", content={"issue": "OPS-1", "body": "Fixed."})
    assert sent.expect(0).json["result"] == {"id": jira.effects[121]["id"]}
    assert len(jira.writes) == 1


@pytest.mark.parametrize("intent, content, status, words", [
    ("create_issue", {"summary": "a" * 256}, 2, "255"),
    ("create_issue", {"summary": "a", "description": "a" * 32768}, 2, "32767"),
    ("create_issue", {"summary": "two\nlines"}, 5, "contains newlines"),
    ("comment", {"issue": "OPS-9", "body": "a"}, 4, "no such project or issue"),
], ids=["summary", "description", "lines", "issue"])
def test_a_refusal_says_why(onceward: Onceward, jira: Jira, intent: str, content: Json,
                            status: int, words: str) -> None:
    sent = onceward.send("first", to=f"jira.{intent}", content=content)
    assert words in sent.expect(status).output and jira.effects == []


def test_with_a_bad_token_nothing_is_sent_as_a_stranger(onceward: Onceward, jira: Jira) -> None:
    onceward.run("doctor").expect(0)
    onceward.env["JIRA_TOKEN"] = "jira-old-token"
    assert "tokens expire" in onceward.run("doctor", "--json").expect(1).stdout
    onceward.send("first", to="jira.create_issue", content=ISSUE).expect(4)
    assert jira.writes == []
