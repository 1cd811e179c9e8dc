"""`unpublish` and `rename` on the real WordPress and Ghost, counting posts through their APIs."""
import json
from datetime import datetime, timedelta, timezone

from real.writer import SECOND, Writer
from support import Json
from support.service import commit_then_cut
from support.web import fetch


def run(writer: Writer, status: int, *words: str) -> Json:
    return writer.onceward.run(*words, "--json").expect(status).json


def test_a_post_is_taken_down_despite_a_lost_answer_and_comes_back(writer: Writer) -> None:
    first = writer.expect_published(writer.publish())
    writer.api.script(commit_then_cut())
    assert run(writer, 0, "unpublish", writer.slug)["state"] == "confirmed"
    assert writer.post.status == "draft" and fetch("GET", first["result"]["url"]).status == 404
    assert writer.expect_published(writer.publish())["result"]["id"] == first["result"]["id"]


def test_a_scheduled_post_is_taken_back(writer: Writer) -> None:
    day = (datetime.now(timezone.utc) + timedelta(days=30)).date().isoformat()
    scheduled = writer.publish(date=day).expect(6).json
    run(writer, 0, "unpublish", writer.slug)
    assert writer.post.status == "draft"
    assert writer.onceward.record(scheduled["id"])["state"] == "superseded"
    writer.expect_published(writer.publish())


def test_an_edit_does_not_stop_it_and_is_not_overwritten_later(writer: Writer) -> None:
    writer.expect_published(writer.publish())
    writer.editor.edit(writer.post, title="By a person")
    run(writer, 0, "unpublish", writer.slug)
    assert "was edited" in writer.publish(SECOND).json["summary"]


def test_a_renamed_post_is_the_same_post(writer: Writer) -> None:
    first = writer.expect_published(writer.publish())
    old, writer.slug = writer.slug, writer.slug.replace("ferry", "boat")
    writer.api.script(commit_then_cut())
    record = run(writer, 0, "rename", old, writer.slug)
    assert record["result"]["url"] == f"{writer.editor.url}/{writer.slug}/"
    assert writer.post.id == first["result"]["id"] and writer.editor.posts(old) == []
    assert writer.expect_published(writer.publish(SECOND), SECOND)["result"]["id"] == writer.post.id


def test_a_renaming_takes_no_other_post_s_slug(writer: Writer) -> None:
    writer.expect_published(writer.publish())
    taken = writer.slug.replace("ferry", "boat")
    writer.editor.write(taken, "By a person.")
    assert "slug" in run(writer, 5, "rename", writer.slug, taken)["summary"]
    writer.expect_published(writer.publish(SECOND), SECOND)


def test_an_adopted_post_can_be_taken_down(writer: Writer) -> None:
    post = writer.editor.write(writer.slug, "By a person.")
    run(writer, 0, "adopt", "blog", writer.slug, "--result", json.dumps({"id": post.id}))
    run(writer, 0, "unpublish", writer.slug)
    assert writer.post.status == "draft"
