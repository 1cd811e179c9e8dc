"""`onceward demo`: its story, its counts, and that it leaves nothing behind."""
import re
import signal

import pytest

from support.program import Onceward
from support.waiting import wait_for
from support.web import fetch


def scenes_of(story: str) -> dict[str, str]:
    return dict(re.findall(r"^\((\w)\) (.*?)\n\n", story, re.MULTILINE | re.DOTALL))


def assert_nothing_is_left(onceward: Onceward) -> None:
    assert [*onceward.temporary.iterdir(), *onceward.home.iterdir()] == []


def test_each_scene_shows_its_fault_and_its_count(onceward: Onceward) -> None:
    outcome = onceward.run("demo").expect(0)
    beats = {
        "a": ["no answer", "HTTP 201", "duplicate: 2"],
        "b": ["api: unknown", "found", "state: saved", "posts: 1"],
        "c": ["refused: id_reused", "posts: 1"],
        "d": ["api: not_sent", "webhook: applied", "webhook: 1", "posts: 1"],
        "e": ["state: denied", "webhook: 0", "posts: 0"],
        "f": ["deliver by api: rejected", "state: saved", "deliver by api: applied",
              "An article is published when", "publicly_verified", "deliveries: 1", "posts: 1"],
    }
    scenes = scenes_of(outcome.stdout)
    assert scenes.keys() == beats.keys()
    for letter, scene in scenes.items():
        assert re.search(".*".join(beats[letter]), scene, re.DOTALL), scene
    assert "\033" not in outcome.stdout
    assert outcome.stderr == ""
    assert_nothing_is_left(onceward)


@pytest.mark.parametrize("body", [
    pytest.param("First.\n\nThe very end.\n", id="paragraphs"),
    pytest.param("First.\r\n\r\nThe very end.\r\n", id="crlf"),
    pytest.param("- The very end.\n", id="no paragraph"),
    pytest.param("{{op.key}} ${HOME} <b>\n\n{{< subscribe >}}\n\nThe very end.\n", id="templates"),
    pytest.param("![A cat](cat.png)\n\nThe very end.\n", id="picture"),
])
def test_it_takes_the_users_own_article(onceward: Onceward, body: str) -> None:
    onceward.write("mine.md", f"---\ntitle: Tea <&> 100%s\n---\n{body}")
    story = onceward.run("demo", "mine.md").expect(0).stdout
    assert "Tea <&> 100%s" in story
    assert "The very end." in scenes_of(story)["f"]


def test_the_users_configuration_and_ledger_are_left_alone(onceward: Onceward) -> None:
    broken = onceward.configure("not: [valid")
    onceward.run("demo", env={"ONCEWARD_CONFIG": str(broken)}).expect(0)
    assert list(onceward.folder.iterdir()) == [broken]


def test_a_missing_article_is_one_error(onceward: Onceward) -> None:
    outcome = onceward.run("demo", "missing.md").expect(2)
    assert "missing.md" in outcome.stderr
    assert outcome.stdout == ""
    assert_nothing_is_left(onceward)


def test_an_unusable_temporary_folder_is_named(onceward: Onceward) -> None:
    missing = str(onceward.temporary / "missing")
    assert missing in onceward.run("demo", env={"TMPDIR": missing}).expect(1).stderr


def test_an_interrupted_demo_removes_its_folder(onceward: Onceward) -> None:
    demo = onceward.start("demo")
    wait_for(lambda: "(a)" in demo.stdout, "the first scene")
    demo.signal(signal.SIGINT)
    demo.wait()
    assert_nothing_is_left(onceward)


def test_the_console_has_one_to_approve_and_one_to_resolve(onceward: Onceward) -> None:
    demo = onceward.start("demo", "--console")
    url, token = wait_for(lambda: re.findall(r"(http://\S+)/#token=(\w+)\n", demo.stdout),
                          "the link")[0]
    unknown, waiting = fetch("GET", f"{url}/v1/inbox").json["operations"]
    assert (unknown["state"], waiting["state"]) == ("unknown", "awaiting_approval")
    approved = fetch("POST", f"{url}/v1/operations/{waiting['id']}/approve?wait=60",
                     {"version": waiting["version"]}, {"Authorization": f"Bearer {token}"}).json
    assert approved["state"] == "publicly_verified"
    assert "Update: a time-out" in fetch("GET", approved["result"]["url"]).text
    demo.signal(signal.SIGINT)
    demo.wait().expect(0)
    assert_nothing_is_left(onceward)
