"""An article's files and front matter on real WordPress and Ghost."""
import os
import re

import pytest

from real.editors import GhostEditor, WordPressEditor
from real.writer import Writer, attempts
from support import Json
from support.articles import article, picture
from support.service import accept, commit_then_cut, cut
from support.web import fetch

CHART = "The week: ![A chart](chart.png)"


def draw(writer: Writer, name: str = "chart.png") -> None:
    """No other test has this picture."""
    writer.onceward.write(name, picture(int.from_bytes(os.urandom(3), "big")))


def files_in(writer: Writer) -> list[str]:
    return re.findall(r'(?:src|href)="([^"]+)"', writer.post.text)


def media_of(wordpress: Writer) -> list[Json]:
    assert isinstance(wordpress.editor, WordPressEditor)
    return list(wordpress.editor.api("GET", f"/media?parent={wordpress.post.id}"))


def test_every_kind_of_file_reaches_readers(writer: Writer) -> None:
    draw(writer)
    writer.onceward.write("paper.pdf", b"%PDF-1.4\n%%EOF\n")
    writer.onceward.write("clip.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(64))
    text = f'{CHART} [Paper](paper.pdf)\n\n<video src="clip.mp4" controls></video>'
    writer.expect_published(writer.publish(text), "The week")
    types = [fetch("GET", url).header("Content-Type") for url in files_in(writer)]
    assert types == ["image/png", "application/pdf", "video/mp4"]


def test_a_picture_is_uploaded_again_only_once_it_changes(writer: Writer) -> None:
    draw(writer)
    writer.publish(CHART).expect(0)
    first = files_in(writer)
    assert attempts(writer.publish(f"{CHART} More.").expect(0).json) == ["publish api applied"]
    assert files_in(writer) == first
    draw(writer)
    writer.publish(f"{CHART} More.").expect(0)
    assert files_in(writer) != first and fetch("GET", first[0]).status == 200


def test_a_lost_answer_makes_no_second_media_item(wordpress: Writer) -> None:
    draw(wordpress)
    wordpress.api.script(accept(), commit_then_cut())
    assert "upload.1 api unknown" in attempts(wordpress.publish(CHART).expect(0).json)
    assert [item["source_url"] for item in media_of(wordpress)] == files_in(wordpress)


def test_a_deleted_media_item_is_uploaded_anew(wordpress: Writer) -> None:
    assert isinstance(wordpress.editor, WordPressEditor)
    draw(wordpress)
    wordpress.publish(CHART).expect(0)
    wordpress.editor.api("DELETE", f"/media/{media_of(wordpress)[0]['id']}?force=true")
    wordpress.publish(f"{CHART} More.").expect(0)
    assert len(media_of(wordpress)) == 1


def test_an_upload_that_cannot_be_looked_for_is_repeated(ghost: Writer) -> None:
    draw(ghost)
    ghost.api.script(accept(), cut(), commit_then_cut())
    ghost.expect_published(ghost.publish(CHART), "The week")


def test_what_the_site_would_strip_is_refused_first(wordpress: Writer) -> None:
    assert isinstance(wordpress.editor, WordPressEditor)
    wordpress.onceward.write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    assert ".md:4: logo.svg is an SVG" in wordpress.publish("![Logo](logo.svg)").expect(2).stdout
    wordpress.configure(**wordpress.editor.login("author"))
    record = wordpress.publish('<iframe src="https://far.test/"></iframe>').expect(5).json
    assert ".md:4: WordPress would strip" in record["summary"] and not wordpress.api.writes


def test_categories_author_and_cover(wordpress: Writer) -> None:
    assert isinstance(wordpress.editor, WordPressEditor)
    api = wordpress.editor.api
    draw(wordpress, "cover.png")
    front: Json = {"category": [f"R&D {wordpress.slug}", "uncategorized"], "Author": "author",
                   "featured_image": "cover.png", "canonicalURL": "https://far.test/a"}
    record = wordpress.expect_published(wordpress.publish(**front))
    post = api("GET", f"/posts/{wordpress.post.id}")
    names = [each["name"] for each in api("GET", f"/categories?post={post['id']}")]
    assert names == [f"R&amp;D {wordpress.slug}", "Uncategorized"]
    assert api("GET", f"/users/{post['author']}")["slug"] == "author"
    assert post["featured_media"] == media_of(wordpress)[0]["id"]
    assert record["summary"].count("`canonicalURL`") == 1

    wordpress.editor.edit(wordpress.post, categories=[1])
    assert "was edited" in wordpress.publish("Other.", **front).expect(5).json["summary"]
    wordpress.publish("Other.").expect(0)
    assert api("GET", f"/posts/{post['id']}")["featured_media"] == post["featured_media"]


def test_what_an_author_may_not_set_is_told_of(wordpress: Writer) -> None:
    assert isinstance(wordpress.editor, WordPressEditor)
    wordpress.configure(**wordpress.editor.login("author"))
    outcome = wordpress.publish(categories=[wordpress.slug], author="editor")
    summary = wordpress.expect_published(outcome)["summary"]
    assert "not credited to editor" in summary and "lacks the categories" in summary


def test_author_cover_and_canonical(ghost: Writer) -> None:
    assert isinstance(ghost.editor, GhostEditor)
    draw(ghost, "cover.png")
    owner = ghost.editor.env["GHOST_OWNER_EMAIL"]
    record = ghost.expect_published(ghost.publish(
        authors=["Nobody", owner], image="cover.png", canonical_url="https://far.test/a"))
    [post] = ghost.editor.api("GET", f"/posts/{ghost.post.id}/")["posts"]
    assert (post["primary_author"]["email"], post["canonical_url"]) == (owner, "https://far.test/a")
    assert fetch("GET", post["feature_image"]).header("Content-Type") == "image/png"
    assert "Nobody" in record["summary"] and owner not in record["summary"]


@pytest.mark.parametrize("name, front, slugs", [
    ("2024", "", {WordPressEditor: "2024-post", GhostEditor: "2024"}),
    ("潮汐表", "", {WordPressEditor: "%e6%bd%ae%e6%b1%90%e8%a1%a8", GhostEditor: "post-6709b702"}),
    ("post", "slug: Grüße-Aus", {WordPressEditor: "gruse-aus", GhostEditor: "grusse-aus"})])
def test_a_derived_slug_is_tidied(writer: Writer, name: str, front: str,
                                  slugs: dict[type, str]) -> None:
    slug = slugs[type(writer.editor)]
    file = writer.onceward.write(f"{name}.md", article(front=front, title=writer.slug))
    first = writer.onceward.run("publish", file, "--json").expect(0).json
    assert writer.onceward.run("publish", file, "--json").expect(0).json["id"] == first["id"]
    assert [(post.id, post.slug) for post in writer.editor.posts(slug)] == [
        (first["result"]["id"], slug)], first["result"]


def test_a_folder_whose_articles_share_a_new_tag_and_a_picture(writer: Writer) -> None:
    word = f"t{os.urandom(4).hex()}"
    draw(writer, "posts/chart.png")
    for number in range(6):
        writer.onceward.write(f"posts/{word}-{number}.md",
                              article(f"{CHART} Day {number}.", f"tags: [{word}]", f"Day {number}"))
    for outcome in "created", "unchanged":
        report = writer.onceward.run("publish", "posts", "--json").expect(0).json
        assert report["counts"][outcome] == 6
    posts = writer.editor.posts(word)
    assert sorted(post.slug for post in posts) == [f"{word}-{number}" for number in range(6)]
    assert [post.tags for post in posts] == [[word]] * 6
    if isinstance(writer.editor, GhostEditor):
        assert len(writer.editor.api("GET", f"/tags/?filter=name:{word}")["tags"]) == 1
