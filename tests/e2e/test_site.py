"""The `site` recipe, from a Markdown file to what a reader gets."""
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import Json
from support.articles import picture
from support.ports import Ports
from support.program import ROOT, Onceward
from support.web import fetch

ATOM = "{http://www.w3.org/2005/Atom}"
EVERYTHING = """\
---
title: "<script>alert(1)</script> & \\"שלום\\" {{op.id}} 📬"
date: 4 March 2026
description: Fish & <chips>
---
# A heading that stays

A [link](../other/), ![a picture](cat.png), ~~a slip~~ and a note.[^note]

<details><summary>Raw HTML</summary>is kept.</details>

- [x] done
  1. nested

> مرحبا بالعالم

| left | right |
| :-- | --: |
| `a < b` | 2 |

[^note]: The last words.
"""


@pytest.fixture
def url(onceward: Onceward, ports: Ports) -> str:
    """Configures a site that onceward serves itself, below a path."""
    address = ports.address()
    settings = {"content": "content", "public": "public", "listen": address,
                "url": f"http://{address}/notes"}
    onceward.configure({"destinations": {"blog": {"recipe": "site", "with": settings}}})
    return settings["url"]


def publish(onceward: Onceward, file: Path, *options: str) -> Json:
    record = onceward.run("publish", file, "--json", *options).expect(0).json
    assert record["state"] == "publicly_verified"
    return record


def feed_titles(onceward: Onceward) -> list[str]:
    feed = ElementTree.parse(onceward.folder / "public" / "feed.xml")
    return [entry.findtext(f"{ATOM}title", "") for entry in feed.iter(f"{ATOM}entry")]


@pytest.mark.usefixtures("default_ports")
def test_the_example_is_published_with_no_configuration(onceward: Onceward) -> None:
    first = publish(onceward, ROOT / "examples" / "hello.md")
    assert first["result"]["url"] == "http://127.0.0.1:7412/hello/"
    again = publish(onceward, ROOT / "examples" / "hello.md")
    assert (again["id"], again["replayed"]) == (first["id"], True)
    assert len(list(onceward.home.rglob("hello/index.html"))) == 1
    assert not list(onceward.folder.iterdir())


def test_a_second_version_replaces_the_first(onceward: Onceward, url: str) -> None:
    first = publish(onceward, onceward.write("post.md", "# Draft\n\nKept.\n\nDropped.\n"))
    second = publish(onceward, onceward.write("post.md", "# Final\n\nKept.\n\nAdded.\n"))
    assert first["id"] != second["id"]
    assert first["result"]["url"] == second["result"]["url"] == f"{url}/post/"
    page = (onceward.folder / "public" / "post" / "index.html").read_text()
    assert "Added." in page and "Dropped." not in page
    assert feed_titles(onceward) == ["Final"]


def test_concurrent_publishes_all_reach_the_listing(onceward: Onceward, url: str) -> None:
    titles = [f"Post {number}" for number in range(6)]
    files = [onceward.write(f"{title}.md", f"# {title}\n\nOf {title}.\n") for title in titles]
    for process in [onceward.start("publish", file, "--json") for file in files]:
        assert process.wait().expect(0).json["state"] == "publicly_verified"
    assert sorted(feed_titles(onceward)) == titles


@pytest.mark.parametrize("slug", ["plain", "page", "café-一度", "A&B's+(c)"])
def test_every_kind_of_block_passes_the_checks(onceward: Onceward, url: str, slug: str) -> None:
    onceward.write("cat.png", picture(1))
    publish(onceward, onceward.write("post.md", EVERYTHING), "--slug", slug)
    page = (onceward.folder / "public" / slug / "index.html").read_text()
    assert "<script" not in page
    assert "4 March 2026" in page
    assert feed_titles(onceward) == ['<script>alert(1)</script> & "שלום" {{op.id}} 📬']


def test_a_bad_file_is_named_and_stops_no_other(onceward: Onceward, url: str) -> None:
    onceward.write("content/broken.md", "---\ntitle: [\n---\n")
    publish(onceward, onceward.write("post.md", "# Whole\n\nText.\n"))
    build = onceward.run("render", "--content", "content", "--public", "public", "--url", url)
    assert "broken.md:3" in build.expect(2).stderr
    assert feed_titles(onceward) == ["Whole"]


@pytest.mark.parametrize("head", ["---\ntitle: Post\n---\n\n", "# Post\n\n"])
@pytest.mark.parametrize("block", ["---\nWarning: mind the gap.\n\n---",
                                   "+++\nwarning = 'mind the gap'\n+++",
                                   '{\n"warning": "mind the gap"\n}'])
def test_a_body_that_starts_like_front_matter_is_text(onceward: Onceward, url: str, head: str,
                                                      block: str) -> None:
    publish(onceward, onceward.write("post.md", f"{head}{block}\n\nText.\n"))
    page = (onceward.folder / "public/post/index.html").read_text()
    assert "mind the gap" in page and ("<hr" in page) == block.startswith("---")


def test_an_article_may_start_with_an_article_element(onceward: Onceward, url: str) -> None:
    text = "# Post\n\n<article><p>Quoted.</p></article>\n\nMine.\n\nMore.\n"
    publish(onceward, onceward.write("post.md", text), "--wait", "10s")


@pytest.mark.parametrize("cover, text, is_above", [
    ("a.png", "![x](data.png)", True),
    ("a.png", "See `a.png`, or [all of it](a.png).", True),
    ("a.png", "![x](./a.png)", False),
    ("./a.png", "![x](a.png)", False),
    ("https://far.test/1", "![x](https://far.test/12)", True),
    ("https://far.test/1", "![x](https://far.test/1)", False),
])
def test_the_cover_is_shown_once(onceward: Onceward, url: str, cover: str, text: str,
                                 is_above: bool) -> None:
    onceward.write("a.png", picture(1))
    onceward.write("data.png", picture(2))
    publish(onceward, onceward.write("post.md", f"---\ncover: {cover}\n---\n# Post\n\n{text}\n"))
    assert ('class="cover"' in (onceward.folder / "public/post/index.html").read_text()) == is_above


@pytest.mark.parametrize("bad", ["---\ntitle: [\n---\n", "# Post\n\n![x](taken.png)\n"])
def test_a_page_that_is_kept_keeps_its_pictures(onceward: Onceward, url: str, bad: str) -> None:
    for number, name in enumerate(["cover.png", "chart.png", "public/post/taken.png"]):
        onceward.write(name, picture(number))
    text = "---\ncover: cover.png\n---\n# Post\n\n![x](chart.png)\n"
    publish(onceward, onceward.write("post.md", text))
    onceward.write("content/post/taken.png", picture(3))
    onceward.write("content/post.md", bad)
    onceward.run("render", "--content", "content", "--public", "public", "--url", url).expect(2)
    kept = {path.name for path in (onceward.folder / "public/post").iterdir()}
    assert kept == {"index.html", "cover.png", "chart.png", "taken.png"}


def test_a_hand_made_front_page_stays_and_is_named(onceward: Onceward, url: str) -> None:
    front = onceward.write("public/index.html", "<h1>Mine</h1>")
    post = onceward.write("post.md", "# Post\n\nText.\n")
    record = onceward.run("publish", post, "--json").expect(6).json
    assert record["state"] == "saved"
    assert "index.html was not made by onceward" in record["attempts"][-1]["detail"]
    assert front.read_text() == "<h1>Mine</h1>"
    front.unlink()
    assert onceward.run("resume", record["id"], "--json").json["state"] == "publicly_verified"


def test_a_page_that_was_altered_is_unpublished_too(onceward: Onceward, url: str) -> None:
    publish(onceward, onceward.write("post.md", "# Post\n\nText.\n"))
    page = onceward.folder / "public/post/index.html"
    page.write_text(page.read_text().replace("Text.", "Minified."))
    onceward.run("unpublish", "post", "--wait", "10s").expect(0)
    assert not page.exists()


def test_serve_keeps_the_pages_up(onceward: Onceward, url: str) -> None:
    publish(onceward, onceward.write("first.md", "# First\n\nText.\n"))
    with pytest.raises(ConnectionError):
        fetch("GET", f"{url}/first/")
    onceward.serve()
    publish(onceward, onceward.write("second.md", "# Second\n\nText.\n"))
    assert [fetch("GET", f"{url}/{slug}/").status for slug in ("first", "second")] == [200, 200]
