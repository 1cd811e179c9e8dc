"""An article's pictures and files, from its writer's folder to its readers."""
import base64
import hashlib
import re
from pathlib import Path

import pytest

from support import Json, config
from support.articles import article, picture
from support.assistant import Assistant
from support.blog import Blog
from support.program import Onceward
from support.service import Service, commit_then_cut

CHART = article("![A chart](chart.png)")
PDF = b"%PDF-1.4\n%%EOF\n"


def inline(content: bytes) -> Json:
    return {"base64": base64.b64encode(content).decode()}


def illustrated(file: Json, path: str = "chart.png") -> Json:
    return {"title": "Tides", "markdown": f"![A chart]({path})", "files": {path: file}}


def test_a_picture_reaches_the_reader_and_belongs_to_the_version(blog: Blog) -> None:
    versions = set()
    for seed in 1, 2:
        blog.onceward.write("posts/chart.png", picture(seed))
        versions.add(blog.publish("posts/tides.md", CHART).expect(0).json["version"])
        assert blog.files_of("tides") == [picture(seed)]
    assert len(versions) == 2
    assert not list(blog.onceward.temporary.iterdir())


def test_what_is_sent_is_what_was_approved(blog: Blog) -> None:
    blog.configure(approval={"expires": "1h"})
    blog.onceward.write("chart.png", picture(1))
    record = blog.publish("tides.md", CHART).expect(6).json
    blog.onceward.write("chart.png", picture(2))
    blog.onceward.run("prune", "--older-than", "0").expect(0)
    blog.onceward.run("approve", record["id"], "--version", record["version"]).expect(0)
    assert blog.files_of("tides") == [picture(1)]


def test_every_way_to_show_a_file(blog: Blog) -> None:
    files = {"posts/a b.png": picture(1), "posts/img/é.PNG": picture(2), "shared/c.png": picture(3),
             "static/d.png": picture(4), "public/e.png": picture(5),
             "posts/clip.mp4": b"\0\0\0\x18ftypmp42", "posts/talk.mp3": b"ID3\x04",
             "posts/paper.pdf": PDF}
    for name, content in {**files, ".git/HEAD": b"", "posts/cover.png": picture(6)}.items():
        blog.onceward.write(f"repo/{name}", content)
    body = ("![a](a%20b.png) ![b][ref] <img src='../shared/c.png'>\n\n"
            '<picture><source srcset="/d.png 2x"></picture> ![e](/e.png?v=2)\n\n'
            '<video src="./clip.mp4"></video><audio src="talk.mp3"></audio>\n\n'
            "[Paper](paper.pdf) and `![a](a%20b.png)`\n\n[ref]: img/é.PNG")
    blog.publish("repo/posts/all.md", article(body, "image: cover.png")).expect(0)
    assert sorted(blog.files_of("all")) == sorted([*files.values(), picture(6)])
    assert "<code>![a](a%20b.png)</code>" in blog.page("all")


@pytest.mark.parametrize("body, front, place", [
    ("First.\n\n![A chart](chart.png)", "", "tides.md:7: chart.png"),
    ('<img src="/img/chart.png">', "", "tides.md:5: /img/chart.png"),
    ("[Paper](paper.pdf)", "", "tides.md:5: paper.pdf"),
    ("Text.", "cover: gone.png", "tides.md:3: gone.png")])
def test_a_missing_file_is_named(blog: Blog, body: str, front: str, place: str) -> None:
    assert blog.refusal("tides.md", article(body, front)).startswith(place)


def test_a_path_that_the_destination_serves_stays(onceward: Onceward, blog: Blog) -> None:
    (blog.public / "img").mkdir(parents=True)
    (blog.public / "img/logo.png").write_bytes(picture(1))
    onceward.write("repo/.git/HEAD", "")
    blog.publish("repo/tides.md", article("![Logo](/img/logo.png)")).expect(0)
    assert 'src="/img/logo.png"' in blog.page("tides")


@pytest.mark.parametrize("target", ["../secret.png", "link.png", "out/secret.png", "key.png",
                                    "key.txt", "/../secret.png"])
def test_nothing_but_media_from_the_repository_is_taken(blog: Blog, target: str) -> None:
    secret = blog.onceward.write("secret.png", picture(1))
    repository = blog.onceward.write("repo/.git/HEAD", "").parents[1]
    (repository / "link.png").symlink_to(secret)
    (repository / "out").symlink_to(secret.parent)
    (repository / "key.png").symlink_to(blog.onceward.write("repo/key.txt", "A private key."))
    assert blog.refusal("repo/tides.md", article(f"![A]({target})")).startswith("repo/tides.md:5: ")


class TestOtherDoors:
    def test_a_caller_sends_bytes_or_their_digest(self, blog: Blog, assistant: Assistant) -> None:
        server = blog.onceward.serve()
        first = server.put("a", illustrated(inline(picture(1))), destination="blog", subject="a")
        digest = "sha256:" + hashlib.sha256(picture(1)).hexdigest()
        again = server.put("a", illustrated(digest), destination="blog", subject="a")
        assert (first.status, again.status, again.json["replayed"]) == (200, 200, True)
        assistant.start("mcp").call("blog_publish", subject="b",
                                    content=illustrated(inline(picture(2))))
        assert blog.files_of("a") + blog.files_of("b") == [picture(1), picture(2)]

    def test_a_part_is_asked_for_and_must_have_its_digest(self, blog: Blog) -> None:
        server = blog.onceward.serve()
        digest = "sha256:" + hashlib.sha256(picture(1)).hexdigest()
        assert server.request("PUT", f"/v1/files/{digest}", picture(2)).status == 400
        refusal = server.put("a", illustrated(digest), destination="blog", subject="a")
        assert (refusal.status, refusal.json["missing_files"]) == (400, [digest])
        assert server.request("PUT", f"/v1/files/{digest}", picture(1)).status == 200
        assert server.put("a", illustrated(digest), destination="blog", subject="a").status == 200

    def test_no_caller_makes_the_server_read_a_file(self, blog: Blog) -> None:
        secret = blog.onceward.write("secret.png", picture(1))
        server = blog.onceward.serve()
        for content in (illustrated(str(secret)), illustrated({"path": str(secret)}),
                        {"title": "T", "markdown": f"![A]({secret})"},
                        {"title": "T", "markdown": "![A](secret.png)"}):
            assert server.put("a", content, destination="blog", subject="a").status == 400
        assert not blog.slugs

    def test_no_name_leads_out_of_the_site(self, blog: Blog) -> None:
        content = illustrated(inline(picture(1)), "../../../escaped.png")
        blog.onceward.send("a", "--subject", "a", content=content, to="blog").expect(0)
        assert {path.parent.name for path in blog.onceward.home.parent.rglob("escaped*")} == {"a"}

    def test_a_file_of_several_parts_goes_to_a_server(self, blog: Blog) -> None:
        large = picture(1, padding=9 << 20)
        blog.onceward.write("chart.png", large)
        options = "--server", blog.onceward.serve().url
        first = blog.publish("tides.md", CHART, *options).expect(0).json
        assert blog.files_of("tides") == [large]
        assert blog.publish("tides.md", CHART, *options).expect(0).json["id"] == first["id"]


class TestLimits:
    def test_a_hundred_files_take_less_memory_than_their_size(self, blog: Blog) -> None:
        for seed in range(100):
            blog.onceward.write(f"{seed}.png", picture(seed, padding=1 << 20))
        # AddressSanitizer would otherwise keep what is freed.
        options = blog.onceward.env["ASAN_OPTIONS"] + ":quarantine_size_mb=1"
        server = blog.onceward.serve(env={"ASAN_OPTIONS": options})

        def peak_kib() -> int:
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            return int(re.findall(r"VmHWM:\s*(\d+)", status)[0])

        before = peak_kib()
        body = "\n\n".join(f"![Day {seed}]({seed}.png)" for seed in range(100))
        blog.publish("trip.md", article(body), "--server", server.url).expect(0)
        assert blog.files_of("trip")[99] == picture(99, padding=1 << 20)
        assert peak_kib() - before < 50 << 10

    def test_too_many_are_refused(self, blog: Blog) -> None:
        for seed in range(251):
            blog.onceward.write(f"{seed}.png", picture(seed))
        body = " ".join(f"![Day]({seed}.png)" for seed in range(251))
        assert "250 files" in blog.refusal("trip.md", article(body))


class TestUploads:
    @pytest.fixture(autouse=True)
    def uploading(self, onceward: Onceward, service: Service) -> None:
        upload = config.route(service)
        upload["http"]["json"] = {"name": "{{item.name}}", "key": "{{op.key}}"}
        post = config.route(service)
        post["http"]["json"] = {"html": "{{article.html}}"}
        onceward.configure(config.document({"blog": config.destination(
            config.step(upload, name="upload", each="file", lookup=config.lookup(service)),
            config.step(post), intent="publish", per_subject="latest")}))

    def publish(self, onceward: Onceward, name: str, seed: int, text: str = "Text.") -> None:
        onceward.write(f"{name}/cover.png", picture(seed))
        body = f"{text} ![A](cover.png) ![B](./cover.png)"
        onceward.write(f"{name}/index.md", article(body, title=name))
        onceward.run("publish", f"{name}/index.md").expect(0)

    def test_a_lost_answer_makes_no_second_one(self, onceward: Onceward, service: Service) -> None:
        service.script(commit_then_cut())
        self.publish(onceward, "a", 1)
        upload, post = service.effects
        assert post["html"].count(f'src="{upload["url"]}"') == 2

    def test_only_new_bytes_are_uploaded(self, onceward: Onceward, service: Service) -> None:
        self.publish(onceward, "a", 1)
        self.publish(onceward, "a", 1, "Corrected.")
        self.publish(onceward, "b", 1)
        self.publish(onceward, "c", 2)
        names = [effect["name"] for effect in service.effects if "name" in effect]
        assert len(names) == len(set(names)) == 2
