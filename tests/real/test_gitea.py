"""The `gitea` recipe, on Gitea. Each test has a repository of its own, and counts what is in it."""
import pytest

from real.gitea import Repository
from support import Json, config
from support.program import Onceward
from support.service import (Behaviour, Hold, Honest, Late, commit_then_cut, commit_then_fail,
                             commit_then_half_answer, cut)
from support.waiting import wait_for

ISSUE, COMMENT = "gitea.create_issue", "gitea.comment"


def test_text_stays_text_and_a_repeat_contacts_nobody(onceward: Onceward,
                                                      repository: Repository) -> None:
    content = {"title": ' "A" & <b> {{op.key}} é🎉 ',
               "body": "  one\r\n\r\n```\n%41 \\n <!-- ${HOME}"}
    record = onceward.send("first", to=ISSUE, content=content).expect(0).json
    [issue] = repository.issues()
    assert (record["state"], record["result"]["url"]) == ("confirmed", issue["html_url"])
    assert issue["title"] == content["title"].strip() and issue["body"].startswith(content["body"])
    repository.proxy.down()
    assert onceward.send("first", to=ISSUE, content=content).expect(0).json["replayed"]


@pytest.mark.parametrize("fault", [commit_then_cut(), commit_then_fail(500), commit_then_fail(400),
                                   commit_then_half_answer()], ids=["cut", "500", "400", "half"])
def test_a_lost_answer_makes_one_issue(onceward: Onceward, repository: Repository,
                                       fault: Behaviour) -> None:
    repository.add("first")  # The same title is not the same issue.
    repository.proxy.script(fault)
    record = onceward.send("first", to=ISSUE).expect(0).json
    assert (record["state"], record["result"]["number"]) == ("confirmed", 2)
    assert len(repository.issues()) == 2


def test_a_new_ledger_finds_the_issue_of_an_old_one(onceward: Onceward,
                                                    repository: Repository) -> None:
    first = onceward.send("nightly", to=ISSUE).expect(0).json
    again = onceward.send("nightly", "--ledger", "new.db", to=ISSUE).expect(0).json
    assert (again["result"], again["attempts"]) == (first["result"], [])
    assert len(repository.issues()) == 1


def test_an_issue_is_found_on_a_later_page_though_closed(onceward: Onceward,
                                                         repository: Repository) -> None:
    def lose_then_close_and_bury(honest: Honest) -> None:
        honest()
        repository.call("PATCH", repository.path + "/issues/1", {"state": "closed"})
        for number in range(55):
            repository.add(f"Later {number}")

    repository.proxy.script(lose_then_close_and_bury)
    assert onceward.send("first", to=ISSUE).expect(0).json["result"]["number"] == 1
    assert [issue["title"] for issue in repository.issues()].count("first") == 1
    queries = [request.query for request in repository.proxy.requests]
    assert any(query.get("page") == "2" for query in queries)
    assert not any("q" in query for query in queries)


@pytest.mark.parametrize("to, content", [(ISSUE, {"title": "T"}),
                                         (COMMENT, {"issue": 1, "body": "B"})])
def test_a_kill_in_mid_send_makes_one(onceward: Onceward, repository: Repository, to: str,
                                      content: Json) -> None:
    repository.add("Earlier")
    hold = Hold()
    repository.proxy.script(hold)
    sender = onceward.start_send("first", to=to, content=content)
    hold.wait_for_request()
    sender.kill()
    hold.release()
    record = onceward.send("first", to=to, content=content).expect(0).json
    assert (record["state"], record["attempts"][0]["verdict"]) == ("confirmed", "unknown")
    assert len(repository.issues()) + len(repository.comments()) == 2


def test_an_issue_that_lands_after_a_lookup_is_not_sent_again(onceward: Onceward,
                                                              repository: Repository) -> None:
    late = Late()
    repository.proxy.script(late)
    sender = onceward.start_send("first", to=ISSUE)
    wait_for(lambda: len(repository.proxy.requests) > 3, "lookups that find nothing")
    late.land()
    assert sender.wait().expect(0).json["state"] == "confirmed"
    assert len(repository.issues()) == 1


def test_an_issue_that_never_arrived_waits_for_a_person(onceward: Onceward,
                                                        repository: Repository) -> None:
    repository.configure(onceward, config.IMPATIENT_RETRY)
    repository.proxy.script(cut())
    assert onceward.send("first", to=ISSUE).expect(7).json["needs_operator"]
    assert repository.issues() == []
    onceward.run("resolve", "first", "not_applied", "--attempt", "1", "--note", "Absent").expect(0)
    assert len(repository.issues()) == 1


def test_a_declared_bound_on_delay_lets_it_be_sent_again(onceward: Onceward,
                                                         repository: Repository) -> None:
    repository.configure(onceward, override={"absence_is_proof_after": "100ms"})
    repository.proxy.script(cut())
    onceward.send("first", to=ISSUE).expect(0)
    assert (len(repository.proxy.writes), len(repository.issues())) == (2, 1)


def test_a_lost_comment_is_found_among_many(onceward: Onceward, repository: Repository) -> None:
    repository.add("Busy")
    for _ in range(55):
        repository.call("POST", repository.path + "/issues/1/comments", {"body": "B"})
    repository.proxy.script(commit_then_cut())
    record = onceward.send("first", to=COMMENT, content={"issue": "1", "body": "B"}).expect(0).json
    comments = repository.comments()
    assert (len(comments), record["result"]["id"]) == (56, comments[-1]["id"])


@pytest.mark.parametrize("letter", ["a", "é"])
def test_a_title_that_gitea_would_cut_is_refused(onceward: Onceward, repository: Repository,
                                                 letter: str) -> None:
    onceward.send("longest", to=ISSUE, content={"title": letter * 255}).expect(0)
    refusal = onceward.send("over", to=ISSUE, content={"title": letter * 256}).expect(2)
    assert "at most 255" in refusal.json["detail"]
    assert len(repository.issues()) == 1


@pytest.mark.parametrize("longest", ["漢" * 127 + "a", "é" * 55 + "я" * 100, "%" + "🎉" * 127],
                         ids=["Chinese", "Cyrillic", "emoji"])
def test_a_wide_title_that_gitea_would_cut_is_refused(onceward: Onceward, repository: Repository,
                                                      longest: str) -> None:
    repository.configure(onceward, config.IMPATIENT_RETRY)
    onceward.send("longest", to=ISSUE, content={"title": longest}).expect(0)
    refusal = onceward.send("over", to=ISSUE, content={"title": longest + "a"}).expect(5)
    assert "would cut this title" in refusal.json["summary"]
    assert [issue["title"] for issue in repository.issues()] == [longest]
    assert repository.add(longest + "a")["title"].endswith("…")


@pytest.mark.parametrize("to, content", [(ISSUE, {"title": "T"}),
                                         (COMMENT, {"issue": 1, "body": "B"})])
def test_a_renamed_repository_leaves_no_doubt(onceward: Onceward, repository: Repository, to: str,
                                              content: Json) -> None:
    repository.configure(onceward, config.IMPATIENT_RETRY)
    repository.add("Earlier")
    repository.call("PATCH", repository.path, {"name": repository.name + "-new"})
    repository.name += "-new"
    assert "has moved" in onceward.send("first", to=to, content=content).expect(4).json["summary"]
    assert len(repository.issues()) + len(repository.comments()) == 1


def test_a_comment_on_a_missing_issue_leaves_no_doubt(onceward: Onceward,
                                                      repository: Repository) -> None:
    outcome = onceward.send("first", to=COMMENT, content={"issue": 9, "body": "B"})
    assert "no such repository or issue" in outcome.expect(4).json["summary"]


def test_each_refusal_names_its_cause(onceward: Onceward, repository: Repository) -> None:
    def refused(id: str, status: int, content: Json = None, **changes: str) -> Json:
        repository.configure(onceward, **changes)
        return onceward.send(id, to=ISSUE, content=content).expect(status).json["summary"]

    assert "write:issue" in refused("read-only", 4, token=repository.env["GITEA_READ_TOKEN"])
    assert "make a new one" in refused("wrong", 4, token="0" * 40)
    assert "Title" in refused("blank", 5, content={"title": "  "})
    repository.call("PATCH", repository.path, {"archived": True})
    assert "archived" in refused("archived", 4)
    assert repository.issues() == []


def test_a_missing_repository_is_named(onceward: Onceward, repository: Repository) -> None:
    repository.configure(onceward, repo="tester/missing")
    assert "check url and repo" in onceward.send("first", to=ISSUE).expect(4).json["summary"]
    assert "check url and repo" in onceward.run("doctor", "--json").expect(1).stdout


def test_doctor_tries_the_token_and_writes_nothing(onceward: Onceward,
                                                   repository: Repository) -> None:
    assert "credentials are accepted" in onceward.run("doctor").expect(0).stdout
    assert repository.proxy.writes == []
