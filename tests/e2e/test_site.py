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
