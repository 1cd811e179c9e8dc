"""`unpublish` and `rename` on the built-in site, with no configuration but its port."""
import pytest

from support import Json, config
from support.articles import picture
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.serve import Serve
from support.service import Service
from support.web import fetch

TEXT = "---\ntitle: The ferry\n---\nIt leaves at nine.\n\n![The pier](pier.png)\n"


class Desk:
    def __init__(self, onceward: Onceward, ports: Ports) -> None:
        self.onceward = onceward
        self.site = config.site(ports)
        self.configure()
        onceward.write("pier.png", picture(1))
        self.server: Serve = onceward.serve()

    def configure(self, **changes: Json) -> None:
        self.onceward.configure(config.document({"blog": {**self.site, **changes}},
                                                retry=config.IMPATIENT_RETRY))

    def run(self, *words: str) -> Outcome:
        return self.onceward.run(*words, "--json")

    def publish(self, slug: str = "ferry", text: str = TEXT) -> Outcome:
        return self.run("publish", str(self.onceward.write(f"{slug}.md", text)))

    def gets(self, *paths: str) -> list[int]:
        return [fetch("GET", self.site["with"]["url"] + path).status for path in paths]


@pytest.fixture
def desk(onceward: Onceward, ports: Ports) -> Desk:
    desk = Desk(onceward, ports)
    desk.publish().expect(0)
    return desk


def test_an_article_goes_with_its_pictures_and_can_come_back(desk: Desk) -> None:
    desk.publish("other", "# The ferry\n\nAnother, under the same title.").expect(0)
    for _ in range(2):
        record = desk.run("unpublish", "ferry").expect(0).json
        assert (record["intent"], record["state"], record["replayed"]) == (
            "unpublish", "confirmed", False)
        assert desk.run("unpublish", "ferry").expect(0).json["id"] == record["id"]
        assert desk.gets("/ferry/", "/ferry/pier.png", "/other/") == [404, 404, 200]
        assert "back" in desk.publish().expect(0).json["summary"]
        assert desk.gets("/ferry/", "/ferry/pier.png") == [200, 200]


@pytest.mark.parametrize("script, check", [
    ("true", "status"), ("rm -r public/ferry", "listing"), ("rm -r public/*", "listing")])
def test_it_is_not_complete_while_a_reader_could_still_find_it(desk: Desk, script: str,
                                                               check: str) -> None:
    desk.site["with"]["build"] = ["sh", "-c", script]
    desk.configure()
    record = desk.run("unpublish", "ferry").expect(6).json
    assert next(each["name"] for each in record["checks"] if not each["ok"]) == check
    assert "Unpublished" not in record["summary"]


def test_a_slip_of_the_finger_is_no_success(desk: Desk) -> None:
    assert "no article" in desk.run("unpublish", "fery").expect(2).json["detail"]
    assert "no article" in desk.run("rename", "fery", "boat").expect(2).json["detail"]
    desk.run("unpublish", "..").expect(2)
    for name in "a/b", "..", "feed.xml", "":
        desk.run("rename", "ferry", name).expect(2)
    assert desk.gets("/ferry/") == [200]


def test_a_renamed_article_is_one_article(desk: Desk) -> None:
    record = desk.run("rename", "ferry", "boat").expect(0).json
    assert (record["state"], record["subject"]) == ("publicly_verified", "boat")
    assert desk.gets("/ferry/", "/ferry/pier.png") == [404, 404]
    assert desk.gets("/boat/", "/boat/pier.png") == [200, 200]
    assert desk.run("rename", "ferry", "boat").json["id"] == record["id"]
    assert desk.publish("boat").json["id"] == record["id"]
    for outcome in (desk.publish(text=TEXT + "\nCorrected."), desk.run("unpublish", "ferry"),
                    desk.run("rename", "ferry", "ship")):
        assert "renamed to boat" in outcome.expect(3).json["detail"]
    desk.run("rename", "boat", "ferry").expect(0)
    desk.publish(text=TEXT + "\nCorrected.").expect(0)
    assert desk.gets("/ferry/", "/boat/") == [200, 404]


def test_a_renaming_overwrites_nothing(desk: Desk) -> None:
    desk.publish("boat", "# A boat\n\nAnother.").expect(0)
    for name in "boat", "ferry":
        assert "has an article" in desk.run("rename", "ferry", name).expect(3).json["detail"]
    desk.run("unpublish", "ferry").expect(0)
    assert "no published text" in desk.run("rename", "ferry", "ship").expect(3).json["detail"]


def test_a_file_that_is_not_utf8_is_somebodys_too(desk: Desk) -> None:
    by_hand = desk.onceward.folder / "content/boat.md"
    by_hand.write_bytes(b"# Caf\xe9\n")
    assert "is not onceward's" in desk.run("rename", "ferry", "boat").stdout
    assert by_hand.read_bytes() == b"# Caf\xe9\n" and desk.gets("/ferry/") == [200]
    assert "It replaced an earlier version" in desk.publish("boat", "# A boat\n\nAnother.").stdout


def test_both_wait_for_an_approval_and_a_refused_one_leaves_nothing(desk: Desk) -> None:
    desk.configure(approval={"expires": "1h"})
    renaming = desk.run("rename", "ferry", "boat").expect(6).json
    assert "being renamed" in desk.run("unpublish", "ferry").expect(3).json["detail"]
    desk.run("reject", renaming["id"])
    record = desk.run("unpublish", "ferry").expect(6).json
    assert record["state"] == "awaiting_approval" and desk.gets("/ferry/", "/boat/") == [200, 404]
    assert "unpublish" in desk.onceward.run("review", record["id"]).stdout
    desk.run("approve", record["id"], "--version", record["version"]).expect(0)
    desk.configure()
    assert desk.run("retry", renaming["id"]).json["state"] == "superseded"
    assert desk.gets("/ferry/", "/boat/") == [404, 404]


def test_the_api_has_both_and_pruning_forgets_neither(desk: Desk) -> None:
    def put(id: str, intent: str, subject: str, content: Json) -> Json:
        return desk.server.put(id, content, destination="blog", intent=intent, subject=subject).json
    for _ in range(2):
        assert put("a", "rename", "boat", {"from": "ferry"})["complete"]
        assert put("b", "unpublish", "boat", {})["complete"]
        desk.run("prune", "--older-than", "0s").expect(0)
    assert put("a", "rename", "boat", {"from": "ship"})["code"] == "id_reused"
    assert desk.server.record("b")["summary"].startswith("Unpublished")
    assert desk.gets("/ferry/", "/boat/") == [404, 404]


def test_neither_is_announced_or_listed_as_a_new_article(desk: Desk, service: Service) -> None:
    desk.onceward.configure(config.document(
        {"blog": desk.site, "chat": config.destination(config.step(config.route(service)))},
        notices={"all": {"to": "chat", "about": "complete", "of": "blog"},
                 "gone": {"to": "chat", "about": "complete", "of": "blog.unpublish"}}))
    desk.run("rename", "ferry", "boat").expect(0)
    assert not service.effects
    desk.run("unpublish", "boat").expect(0)
    assert len(service.effects) == 1
    assert [(each["subject"], each["title"], each["published"], each["unpublished"])
            for each in desk.server.get("/v1/articles").json["articles"]] == [
                ("boat", "The ferry", False, True)]


def test_what_a_person_put_on_the_site_is_never_lost(desk: Desk) -> None:
    mine = desk.onceward.write("content/mine.md", "# Mine\n\nBy hand.")
    assert "exists already" in desk.run("rename", "ferry", "mine").expect(5).json["summary"]
    assert "By hand" in mine.read_text() and desk.gets("/ferry/pier.png") == [200]
    desk.onceward.write("content/ferry/notes.txt", "Kept.")
    desk.run("rename", "ferry", "boat").expect(0)
    assert (mine.parent / "boat" / "notes.txt").exists()
    for _ in range(2):
        desk.run("unpublish", "boat").expect(0)
        desk.publish("boat").expect(0)
    assert list(mine.parent.rglob("notes.txt"))
