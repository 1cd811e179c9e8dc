"""The wordpress and ghost recipes on the real systems, with posts counted through their APIs."""
import json
import os
import shlex
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from real.blogs import ARTICLES
from real.editors import GhostEditor, Post, WordPressEditor
from real.testbed import Testbed
from real.writer import FIRST, SECOND, STEPS, Writer, at_step, attempts
from support import Json
from support.articles import picture
from support.ports import Ports
from support.process import Outcome
from support.service import Honest, Hold, Late, commit_then_cut, cut, refuse, reply
from support.waiting import wait_for
from support.web import Response, fetch


def draw_pictures(writer: Writer) -> None:
    """Those that the long articles show."""
    for seed, stem in enumerate(["pier-low", "gauge", "chart-small", "flag", "two words"]):
        writer.onceward.write(f"static/images/{stem}.png", picture(seed))


@pytest.fixture
def rest_api_off(testbed: Testbed) -> Iterator[None]:
    switch = Path(testbed.shared("wordpress").env["WP_REST_OFF_FILE"])
    switch.touch()
    yield
    switch.unlink()


def await_next_second() -> None:
    """Ghost's stamps have whole seconds only."""
    second = int(time.time())
    wait_for(lambda: time.time() >= second + 1)


def follow_advice(writer: Writer, record: Json) -> None:
    """Runs the command with which a guard's reason ends."""
    command = record["attempts"][-1]["detail"].rpartition(": onceward ")[2]
    writer.onceward.run(*shlex.split(command)).expect(0)


def expect_named(writer: Writer, status: int, cause: str) -> None:
    assert cause in writer.publish().expect(status).json["summary"]
    access = writer.onceward.run("doctor", "--json").expect(1).json["steps"][0]["probes"][0]
    assert cause in access["detail"]
    assert not writer.api.writes


class TestWithoutFaults:
    def test_it_saves_then_delivers_with_the_front_matter(self, writer: Writer) -> None:
        writer.onceward.run("doctor").expect(0)
        title = f'Use --force & <errno.h> "now" [1] {writer.slug}'
        record = writer.expect_published(writer.publish(
            title=title, tags=["C & C++", "it's", 2024], Excerpt="At <nine>.", date="2024-03-04"))
        assert attempts(record) == ["save api applied", "publish api applied"]
        assert record["result"]["url"] == f"{writer.editor.url}/{writer.slug}/"
        post = writer.post
        assert (post.tags, post.excerpt, post.date) == (
            ["2024", "C & C++", "it's"], "At <nine>.", "2024-03-04")

    @pytest.mark.parametrize("name", ["night-ferry", "odd-corners"])
    def test_a_long_article_reaches_readers_whole(self, writer: Writer, name: str) -> None:
        draw_pictures(writer)
        file = writer.onceward.write(f"{name}.md", (ARTICLES / f"{name}.md").read_text())
        outcome = writer.onceward.run("publish", file, "--slug", writer.slug, "--json")
        writer.expect_published(outcome, "")

    def test_a_corrected_version_replaces_all_of_the_old(self, writer: Writer) -> None:
        old = f"See [the pier](/pier/), not [gallery]. {FIRST}"
        first = writer.publish(old, tags=["boats", "night"], excerpt="Nine.").expect(0).json
        second = writer.expect_published(writer.publish(SECOND, tags=["boats"]), SECOND)
        assert attempts(second) == ["publish api applied"]
        assert second["result"]["id"] == first["result"]["id"]
        assert (writer.post.tags, writer.post.excerpt) == (["boats"], "")
        page = fetch("GET", second["result"]["url"]).text
        assert FIRST not in page.partition("</article>")[0]  # Teasers of other posts may follow.

    @pytest.mark.parametrize("correction", [{"date": "2024-03-04"}, {}], ids=["past", "none"])
    def test_a_date_in_the_future_is_named(self, writer: Writer, correction: Json) -> None:
        day = (datetime.now(timezone.utc) + timedelta(days=30)).date().isoformat()
        record = writer.publish(date=day).expect(6).json
        assert (record["state"], writer.post.status) == ("delivery_started", "scheduled")
        assert "in the future" in record["summary"] and day in record["summary"]
        writer.expect_published(writer.publish(**correction))

    def test_a_scheduled_post_is_verified_once_it_is_out(self, ghost: Writer) -> None:
        due = (datetime.now(timezone.utc) + timedelta(seconds=4)).replace(microsecond=0)
        scheduled = ghost.publish(date=due.isoformat()).expect(6).json
        record = ghost.expect_published(ghost.act("resume", scheduled))
        assert record["result"]["url"] == f"{ghost.editor.url}/{ghost.slug}/"
        assert datetime.now(timezone.utc) >= due

    def test_a_post_that_is_scheduled_no_longer_loses_its_date(self, ghost: Writer) -> None:
        ghost.publish(date="2099-01-01").expect(6)
        assert "2099" not in ghost.expect_published(ghost.publish())["result"]["date"]

    def test_a_file_that_is_marked_as_a_draft_stays_unpublished(self, writer: Writer) -> None:
        assert "`draft`" in writer.publish(draft=True).expect(2).json["detail"]
        assert writer.posts == []
        writer.expect_published(writer.publish(draft="no"))
        writer.publish(SECOND, draft=True).expect(2)
        assert FIRST in writer.post.text


@pytest.mark.parametrize("step", STEPS)
class TestAtEachStep:
    def test_a_lost_answer_is_settled_by_looking(self, writer: Writer, step: str) -> None:
        writer.api.script(*at_step(step, commit_then_cut()))
        record = writer.expect_published(writer.publish())
        assert f"{step} api unknown" in attempts(record)
        assert len(writer.api.writes) == 2
        writer.expect_published(writer.publish(SECOND), SECOND)  # It is not taken for an edit.

    def test_a_killed_process_is_taken_up(self, writer: Writer, step: str) -> None:
        hold = Hold()
        writer.api.script(*at_step(step, hold))
        process = writer.start()
        hold.wait_for_request()
        process.kill()
        hold.release()
        assert writer.post.status == ("draft" if step == "save" else "public")
        assert f"{step} api unknown" in attempts(writer.expect_published(writer.publish()))
        assert len(writer.api.writes) == 2


class TestOtherFaults:
    def test_a_create_that_lands_late_is_not_repeated(self, writer: Writer) -> None:
        late = Late()
        writer.api.script(late)
        writer.configure(patience="1ms")
        record = writer.publish().expect(7).json
        assert (record["state"], writer.posts, len(writer.api.writes)) == ("unknown", [], 1)
        late.land()
        writer.configure()
        writer.expect_published(writer.act("resume", record))

    def test_a_lost_answer_of_a_correction_is_found(self, writer: Writer) -> None:
        writer.publish().expect(0)
        writer.api.script(cut(), commit_then_cut())
        record = writer.expect_published(writer.publish(SECOND), SECOND)
        assert attempts(record) == ["publish api unknown"] * 2

    def test_a_delivery_that_fails_leaves_the_draft_and_recovers(self, writer: Writer) -> None:
        writer.api.script(*at_step("publish", refuse(400)))
        record = writer.publish().expect(6).json
        assert (record["state"], record["needs_operator"]) == ("saved", True)
        assert writer.post.status == "draft"
        assert fetch("GET", f"{writer.editor.url}/{writer.slug}/").status == 404
        writer.expect_published(writer.act("resume", record))

    def test_a_lost_answer_of_a_tag_makes_one_tag(self, wordpress: Writer) -> None:
        wordpress.api.script(commit_then_cut())
        record = wordpress.expect_published(wordpress.publish(tags=[wordpress.slug]))
        assert attempts(record) == ["save api applied", "publish api applied"]
        assert wordpress.post.tags == [wordpress.slug]

    def test_an_edit_between_the_read_and_the_write_is_kept(self, ghost: Writer) -> None:
        def edit_first(honest: Honest) -> Response:
            await_next_second()
            ghost.editor.edit(ghost.post, title="Mended by hand")
            return honest()

        ghost.publish().expect(0)
        ghost.api.script(edit_first)
        record = ghost.publish(SECOND).expect(5).json
        assert attempts(record) == ["publish api throttled", "publish api rejected"]
        assert "Mended by hand" in ghost.post.text and SECOND not in ghost.post.text

    def test_a_new_ledger_finds_the_post_of_the_same_id(self, writer: Writer) -> None:
        writer.publish(FIRST, "--id", "one").expect(0)
        writer.expect_published(writer.publish(FIRST, "--id", "one", "--ledger", "second.db"))
        writer.publish(SECOND).expect(0)
        writer.publish(FIRST, "--id", "one", "--ledger", "third.db").expect(6)
        assert SECOND in writer.post.text


class TestOtherPeoplesWork:
    def test_a_post_with_the_slug_is_left_alone_until_adopted(self, writer: Writer) -> None:
        theirs = writer.editor.write(writer.slug, "<p>Somebody else wrote this.</p>")
        record = writer.publish().expect(5).json
        assert record["state"] == "failed" and "did not make" in record["summary"]
        assert (writer.post, writer.api.writes) == (theirs, [])
        follow_advice(writer, record)
        assert writer.expect_published(writer.act("retry", record))["result"]["id"] == theirs.id

    def test_adopt_reads_what_it_adopts(self, writer: Writer) -> None:
        def adopt(slug: str, post: Post) -> Outcome:
            result = json.dumps({"id": post.id})
            return writer.onceward.run("adopt", "blog", slug, "--result", result)

        theirs = writer.editor.write(writer.slug, "<p>Somebody else wrote this.</p>")
        assert f'"{writer.slug}"' in adopt("unrelated", theirs).expect(2).stderr
        absent = replace(theirs, id=999_999 if isinstance(theirs.id, int) else "a" * 24)
        assert "no post with this id" in adopt(writer.slug, absent).expect(2).stderr
        assert f'"{writer.slug}"' in adopt(writer.slug, theirs).expect(0).stdout
        assert f'replaced "{writer.slug}"' in writer.expect_published(writer.publish())["summary"]

    def test_a_slug_taken_at_the_last_moment_is_not_published_as_another(self,
                                                                         writer: Writer) -> None:
        def take_slug_first(honest: Honest) -> Response:
            writer.editor.write(writer.slug, "<p>Somebody else wrote this.</p>")
            return honest()

        writer.api.script(take_slug_first)
        assert f"{writer.slug}-2" in writer.publish().expect(6).json["summary"]
        assert [post.slug for post in writer.posts if post.status == "public"] == [writer.slug]

    def test_a_page_with_the_slug_stops_a_post(self, ghost: Writer) -> None:
        assert isinstance(ghost.editor, GhostEditor)
        ghost.editor.api("POST", "/pages/", {"pages": [{"title": "Page", "slug": ghost.slug}]})
        assert "belongs to a page" in ghost.publish().expect(5).json["summary"]
        assert ghost.api.writes == []

    @pytest.mark.parametrize("change, word", [({"title": "Mended by hand"}, "edited"),
                                              ({"status": "draft"}, "unpublished")])
    def test_a_change_in_the_editor_is_not_overwritten(self, writer: Writer, change: Json,
                                                       word: str) -> None:
        writer.publish().expect(0)
        writer.editor.edit(writer.post, **change)
        changed = writer.post
        record = writer.publish(SECOND).expect(5).json
        assert f"was {word} in" in record["summary"]
        assert writer.post == changed
        follow_advice(writer, record)
        writer.expect_published(writer.act("retry", record), SECOND)

    def test_a_draft_edited_between_the_steps_is_not_published(self, writer: Writer) -> None:
        def save_then_edit(honest: Honest) -> Response:
            answer = honest()
            writer.editor.edit(writer.post, title="Not reviewed")
            return answer

        writer.api.script(save_then_edit)
        record = writer.publish().expect(6).json
        assert record["state"] == "saved" and "was edited in" in record["summary"]
        assert writer.post.status == "draft"

    def test_a_draft_edited_before_it_is_found_is_not_overwritten(self, writer: Writer) -> None:
        def save_edit_and_cut(honest: Honest) -> None:
            honest()
            await_next_second()
            writer.editor.edit(writer.post, title="Mended by hand")

        writer.api.script(save_edit_and_cut)
        record = writer.publish().expect(6).json
        assert "was edited in" in record["summary"] and "Mended by hand" in writer.post.text
        follow_advice(writer, record)
        writer.expect_published(writer.act("resume", record))
        writer.expect_published(writer.publish(SECOND), SECOND)

    def test_a_post_edited_before_it_is_found_is_not_overwritten(self, writer: Writer) -> None:
        def publish_edit_and_cut(honest: Honest) -> None:
            honest()
            await_next_second()
            writer.editor.reword(writer.post, "nine", "noon")

        writer.publish().expect(0)
        writer.api.script(publish_edit_and_cut)
        writer.publish(FIRST + " Again.")
        assert "was edited in" in writer.publish(SECOND).json["summary"]
        assert "noon" in writer.post.text

    def test_a_draft_that_an_author_cannot_see_keeps_its_slug(self, wordpress: Writer) -> None:
        assert isinstance(wordpress.editor, WordPressEditor)
        wordpress.editor.edit(wordpress.editor.write(wordpress.slug, "Not yet."), status="draft")
        wordpress.configure(**wordpress.editor.login("author"))
        assert "somebody else's draft" in wordpress.publish().expect(5).json["summary"]
        assert (len(wordpress.posts), wordpress.api.writes) == (1, [])
        wordpress.slug += "-own"
        wordpress.expect_published(wordpress.publish(tags=[wordpress.slug]))

    def test_a_deleted_post_stays_so_until_released(self, writer: Writer) -> None:
        writer.publish().expect(0)
        writer.editor.delete(writer.post)
        record = writer.publish(SECOND).expect(5).json
        assert [post for post in writer.posts if post.status != "trash"] == []
        follow_advice(writer, record)
        writer.publish(SECOND).expect(0)
        assert [post.slug for post in writer.posts if post.status == "public"] == [writer.slug]


class TestWithANewLedger:
    """As in a CI job that keeps nothing between its runs."""

    def anew(self) -> tuple[str, str]:
        return "--ledger", f"{os.urandom(4).hex()}.db"

    @pytest.mark.parametrize("id", [("--id", "same"), ()], ids=["same id", "no id"])
    def test_its_own_post_is_found_and_then_corrected(self, writer: Writer,
                                                      id: tuple[str, ...]) -> None:
        writer.publish(FIRST, *id).expect(0)
        ledger = self.anew()
        assert attempts(writer.expect_published(writer.publish(FIRST, *id, *ledger))) == []
        writer.expect_published(writer.publish(SECOND, *ledger, title="Another title"), SECOND)

    @pytest.mark.parametrize("name", ["night-ferry", "odd-corners"])
    def test_a_correction_goes_on_at_once(self, writer: Writer, name: str) -> None:
        draw_pictures(writer)
        for text in FIRST, SECOND:
            source = (ARTICLES / f"{name}.md").read_text() + f"\n[Pier](/pier/). {text}\n"
            file = writer.onceward.write(f"{name}.md", source)
            record = writer.expect_published(writer.onceward.run(
                "publish", file, "--slug", writer.slug, "--json", *self.anew()), text)
        if isinstance(writer.editor, WordPressEditor):
            assert attempts(record) == ["publish api applied"]

    @pytest.mark.parametrize("edit", [{"title": "Edited"}, {"status": "draft"}, "text", None],
                             ids=["title", "unpublished", "text", "another article"])
    def test_what_is_not_as_it_was_written_is_left(self, writer: Writer, edit: Json) -> None:
        writer.publish().expect(0)
        await_next_second()
        if edit == "text":
            writer.editor.reword(writer.post, "nine", "noon")
        elif edit:
            writer.editor.edit(writer.post, **edit)
        before = writer.post
        outcome = writer.publish(SECOND, *self.anew(), **({} if edit else {"title": "Other"}))
        assert "is left as it is" in outcome.json["summary"] and not outcome.json["complete"]
        assert writer.post == before


class TestCausesAreNamed:
    def test_a_wrong_credential(self, writer: Writer) -> None:
        if isinstance(writer.editor, GhostEditor):
            key_id = writer.editor.env["GHOST_ADMIN_KEY"].partition(":")[0]
            writer.configure(admin_key=f"{key_id}:{'ab' * 32}")
            expect_named(writer, 4, "does not accept the admin key")
        else:
            writer.configure(password="not the password")
            expect_named(writer, 4, "does not accept this user and password")

    def test_a_password_revoked_since_the_last_version(self, wordpress: Writer) -> None:
        wordpress.publish().expect(0)
        wordpress.configure(password="not the password")
        summary = wordpress.publish(SECOND).expect(4).json["summary"]
        assert "does not accept this user and password" in summary

    @pytest.mark.parametrize("answer", [Response(403, b"<h1>Forbidden</h1>"),
                                        Response(401, b'{"code": "api_closed"}')])
    def test_an_api_closed_in_another_way(self, wordpress: Writer, answer: Response) -> None:
        wordpress.api.on_read = reply(answer)
        expect_named(wordpress, 4, "REST API is turned off")

    def test_an_address_inside_the_site(self, writer: Writer) -> None:
        writer.configure(api=f"{writer.api.url}/news/archive")
        expect_named(writer, 5, "`url`")

    @pytest.mark.parametrize("answer, cause", [
        (Response(200, b"<p>Parked</p>", {"Content-Type": "text/html"}), "API answers here"),
        (Response(404, b"<p>Not found</p>"), "API answers here"),
        (Response(301, headers={"Location": "/elsewhere"}), "this address redirects")])
    def test_an_address_of_something_else(self, writer: Writer, answer: Response,
                                          cause: str) -> None:
        writer.api.on_read = reply(answer)
        expect_named(writer, 5, cause)

    def test_an_address_where_nothing_listens(self, writer: Writer) -> None:
        writer.api.down()
        expect_named(writer, 6, "connection refused")

    def test_a_url_that_is_not_the_sites_own(self, writer: Writer, ports: Ports) -> None:
        url = f"http://{ports.address()}"
        writer.configure("1ms", url=url)
        assert "gives as its own" in writer.onceward.run("doctor", "--json").expect(1).stdout
        assert f"outside {url}" in writer.publish().expect(6).json["summary"]

    def test_a_rest_api_that_is_turned_off(self, wordpress: Writer, rest_api_off: None) -> None:
        expect_named(wordpress, 4, "REST API is turned off")

    def test_a_contributor_is_denied_and_told_of_the_draft(self, wordpress: Writer) -> None:
        assert isinstance(wordpress.editor, WordPressEditor)
        wordpress.configure(**wordpress.editor.login("contributor"))
        assert "may not publish" in wordpress.onceward.run("doctor", "--json").expect(1).stdout
        record = wordpress.publish(tags=["offered"]).expect(4).json
        draft = wordpress.post
        assert (record["state"], record["reached"], draft.status) == ("denied", "saved", "draft")
        assert record["result"]["id"] == draft.id and "stays a draft" in record["summary"]
        wordpress.configure()
        wordpress.expect_published(wordpress.act("retry", record))

    def test_a_field_that_is_refused(self, ghost: Writer) -> None:
        summary = ghost.publish(tags=["t" * 200]).expect(5).json["summary"]
        assert "191 characters" in summary and ghost.posts == []

    def test_a_slug_that_the_blog_would_rename(self, writer: Writer) -> None:
        assert "rss-post" in writer.publish(FIRST, "--slug", "rss").expect(2).json["detail"]
        assert not writer.api.requests

    @pytest.mark.parametrize("ending", ["--b", "-", "B", "b" * 172], ids=["--", "-", "B", "long"])
    def test_a_slug_that_would_be_tidied(self, ghost: Writer, ending: str) -> None:
        problem = ghost.publish(FIRST, "--slug", ghost.slug + ending).expect(2).json
        assert "would change the slug" in problem["detail"] and ghost.posts == []
