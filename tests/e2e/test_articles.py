"""Articles as people write them: which one a file is, and what keeps it from readers."""
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from support import Json
from support.articles import article
from support.assistant import Assistant
from support.blog import Blog
from support.mcp_client import text
from support.program import ROOT, Onceward
from support.service import Service

HOLDS = ["draft: true", "Draft: yes", "published: false", "status: draft", "status: Private",
         "visibility: members", "date: 2099-06-01", "publishDate: 2099-06-01",
         "pubDate: June 1, 2099", "date: 2020-01-01\npublish_date: 2099-06-01", "isDraft: true",
         "password: sesame", "unlisted: true", "expiryDate: 2020-01-01"]
HARBOUR = article("The harbour is open.", title="The harbour")


class TestWhichArticle:
    def test_bundles_are_articles_of_their_own(self, blog: Blog) -> None:
        for name in "harbour", "Old Bakery":
            blog.publish(f"{name}/index.md", article(f"{name} is open.", title=name)).expect(0)
        blog.publish("mill/index.en.md", article("The mill is open.")).expect(0)
        assert blog.slugs == ["harbour", "mill", "old-bakery"]

    @pytest.mark.parametrize("front", [
        '+++\ntitle = "Tide tables"\ndate = 2026-03-04\ntags = ["sea", "moon"]\n+++',
        '{\n"title": "Tide tables", "date": "2026-03-04",\n"tags": ["sea", "moon"]\n}',
        "title: Tide tables\ndate: 2026-03-04\ntags:\n- sea\n- moon\n---"])
    def test_other_front_matter_gives_the_same_article(self, blog: Blog, front: str) -> None:
        first = blog.publish("tides.md", article(front="date: 2026-03-04\ntags: [sea, moon]"))
        again = blog.publish("tides.md", f"{front}\n\nHigh water is at ten.\n").expect(0).json
        assert (again["id"], again["replayed"]) == (first.json["id"], True)

    def test_the_summary_says_what_was_replaced(self, blog: Blog) -> None:
        assert "created" in blog.publish("tides.md", article()).expect(0).json["summary"]
        second = blog.publish("tides.md", article("Other.", title="New")).expect(0).json
        assert 'replaced "Tide tables"' in second["summary"] and "created" not in second["summary"]
        blog.onceward.write("content/mine.md", article(title="By hand"))
        assert 'replaced "By hand"' in blog.publish("mine.md", HARBOUR).expect(0).json["summary"]

    def test_a_name_that_gives_another_articles_slug_is_held(self, blog: Blog) -> None:
        first = blog.publish("C++ notes.md", article("On templates.", title="C++")).expect(0).json
        other = article("On delegates.", title="C sharp")
        assert blog.publish("C# notes.md", other).expect(3).json["held_by"] == first["id"]
        assert blog.has("On templates.") and not blog.has("On delegates.")
        blog.publish("moved/C++ notes.md", article("On concepts.", title="C++")).expect(0)
        blog.publish("C# notes.md", other, "--slug", "c-sharp").expect(0)

    def test_so_is_the_next_part_of_a_series(self, blog: Blog) -> None:
        blog.publish("2025/tides.md", article("Calm.", "date: 2025-01-01")).expect(0)
        blog.publish("2026/tides.md", article("Rough.", "date: 2026-01-01")).expect(3)
        assert blog.has("Calm.")

    def test_the_same_text_under_another_slug_is_held(self, blog: Blog) -> None:
        first = blog.publish("strike.md", article()).expect(0).json["id"]
        assert blog.publish("strike.md", article(), "--slug", "friday").expect(3).json["held_by"]
        assert blog.slugs == ["strike"]
        blog.publish("strike.md", article(), "--slug", "friday", "--distinct-from", first).expect(0)

    def test_what_release_0_1_published_keeps_its_subject(self, blog: Blog) -> None:
        """That ledger has tides.md, and harbour/index.md as the article `index`."""
        shutil.copy(ROOT / "tests/fixtures/articles-1/ledger.db", blog.onceward.ledger)
        blog.configure(target="blog")
        assert blog.publish("tides.md", article()).expect(0).json["id"] == "plain"
        assert blog.publish("harbour/index.md", HARBOUR).expect(0).json["id"] == "bundle"
        blog.publish("bakery/index.md", article("Bread.", title="The bakery")).expect(0)
        for later in HARBOUR.replace("open", "shut"), article("All new.", title="The port"):
            assert blog.publish("harbour/index.md", later).expect(0).json["subject"] == "index"
        assert blog.slugs == ["bakery", "index"]

    def test_dropped_keys_are_named_once(self, blog: Blog) -> None:
        blog.onceward.write("tides.md", article(front="weight: 3\ndate: 2026-03-04\ndraft: false"))
        output = blog.onceward.run("publish", "tides.md").expect(0).output
        assert [output.count(f"`{key}`") for key in ("weight", "date", "draft")] == [1, 0, 0]


class TestNothingGoesPublicByMistake:
    @pytest.mark.parametrize("mark", HOLDS)
    def test_a_draft_or_an_embargo_is_refused_at_its_line(self, blog: Blog, mark: str) -> None:
        line = 2 + len(mark.splitlines())
        assert blog.refusal("note.md", article(front=mark)).startswith(f"note.md:{line}: ")

    @pytest.mark.parametrize("options", [(), ("--slug", "soon")])
    def test_so_is_a_dated_name(self, blog: Blog, options: tuple[str, ...]) -> None:
        assert "future" in blog.refusal("2099-06-01-soon.md", article(), *options)

    @pytest.mark.parametrize("name, source, words", [
        ("_drafts/a.md", article(), "_drafts"),
        ("a.md", article(front="params: {draft: true}"), "`draft: true`"),
        ("a.md", article(front="_build: {list: never}"), "`list: never`"),
        ("a.md", "draft: true\n---\nText.", "`draft: true`"),
        ("a.md", "---js\n{draft: true}\n---\nText.", "as text"),
        ("a.md", "<!-- Ours. -->\n" + article(front="draft: true"), "as text")])
    def test_so_is_a_mark_in_another_place(self, blog: Blog, name: str, source: str,
                                           words: str) -> None:
        assert words in blog.refusal(name, source, "--title", "Secret")

    def test_the_renderer_skips_them(self, blog: Blog) -> None:
        for number, mark in enumerate(HOLDS):
            blog.onceward.write(f"content/note-{number}.md", article("Secret.", mark, "Secret"))
        blog.onceward.write("content/2099-06-01-soon.md", article("Secret."))
        blog.publish("tides.md", article()).expect(0)
        assert not blog.has("Secret")

    @pytest.mark.parametrize("content", [
        {"markdown": article("Secret.", "draft: true")},
        {"markdown": "\ufeff+++\r\ndraft = true\r\n+++\r\nSecret.\r\n"},
        {"markdown": "\n" + article("Secret.", "date: 2099-06-01")},
        {"markdown": "Secret.", "meta": {"published": False}},
        {"markdown": "Secret.", "status": "draft"},
        {"markdown": "Secret.", "date": "2099-06-01"}])
    def test_every_door_holds_them_back(self, blog: Blog, assistant: Assistant,
                                        content: Json) -> None:
        content = {"title": "Layoffs", **content}
        server = blog.onceward.serve()
        assert server.put("a", content, destination="blog", subject="a").status == 400
        blog.onceward.send("b", "--subject", "b", content=content, to="blog").expect(2)
        result = assistant.start("mcp").call("blog_publish", subject="c", content=content)
        assert result["isError"] and "content" in text(result)
        assert not blog.has("Secret")

    def test_front_matter_inside_the_markdown_is_no_text(self, blog: Blog) -> None:
        content = {"markdown": article(front="description: At sea.")}
        blog.onceward.send("a", "--subject", "tides", content=content, to="blog").expect(0)
        assert "<title>Tide tables" in blog.page("tides") and not blog.has("description:")

    @pytest.mark.parametrize("front", ["+++\n" + "a." * 200_000 + "a = 1\n+++",
                                       "+++\n[" + "a." * 200_000 + "a]\n+++",
                                       "---\na: " + "[" * 200_000 + "\n---"],
                             ids=["key", "table", "list"])
    def test_bottomless_front_matter_is_refused(self, blog: Blog, front: str) -> None:
        server = blog.onceward.serve()
        content = {"title": "Deep", "markdown": f"{front}\nText.\n"}
        assert server.put("a", content, destination="blog", subject="a").status in (400, 413)
        assert server.get("/healthz").status == 200

    @pytest.mark.parametrize("body, words", [
        ('{{< figure src="a.png" >}}', "shortcode"),
        ("{% include note.html %}", "Liquid"),
        ("[Home]({{ site.url }}/)", "Liquid"),
        ('<iframe src="https://far.test/" />', "iframe"),
        ('<meta http-equiv="refresh" content="0; url=/">', "refresh"),
        ("<!-- unfinished", "never closed"),
        (":::tip\nRow.\n:::", "directive"),
        ("!!! note", "directive"),
        ("[TOC]", "directive"),
        ("Calm. %% Ask the lawyer. %%", "comment"),
        ("{/* Ask the lawyer. */}", "comment"),
        (r"$$ a \\ b $$", "formula"),
        ("![a](https://far.test/a.png){width=50%}", "attributes"),
        ("![a](attachment:a.png)", "no reader can open")])
    def test_what_would_spoil_it_is_found_first(self, blog: Blog, body: str, words: str) -> None:
        refusal = blog.refusal("tides.md", article(f"First.\n\n{body}\n\nThe end."))
        assert refusal.startswith("tides.md:7: ") and words in refusal

    def test_the_same_in_code_is_text(self, blog: Blog) -> None:
        body = "`{{< figure >}}` and\n\n```\n{% if %} <iframe /> ![a](gone.png)\n:::tip\n```"
        body += "\n\n::1 is up 100%% or 50%%, and $$ a^2 $$ costs $$.\n\n[toc]: /toc"
        blog.publish("tides.md", article(body)).expect(0)

    def test_a_title_is_not_cut_at_a_number_sign(self, blog: Blog) -> None:
        assert blog.refusal("a.md", article(title="Round #72 results")).startswith("a.md:2: ")

    def test_a_title_with_a_colon_is_told_its_cure(self, blog: Blog) -> None:
        assert "in quotes" in blog.refusal("a.md", article(title="Go: a tour"))

    def test_words_in_angle_brackets_reach_the_reader(self, blog: Blog) -> None:
        blog.publish("login.md", article("Run login <your-token> for a List<String>.")).expect(0)
        assert "login &lt;your-token&gt; for a List&lt;String&gt;." in blog.page("login")


class TestTheStateStaysTrue:
    def test_a_failed_recheck_takes_the_tick_away_until_one_passes(self, blog: Blog) -> None:
        onceward = blog.onceward
        first = blog.publish("tides.md", article(), "--id", "a").expect(0).json
        assert first["checked_at"] in blog.publish("tides.md", article()).expect(0).json["summary"]
        page = (blog.public / "tides/index.html").rename(onceward.home / "page")
        onceward.run("recheck", "a").expect(6)
        for record in (onceward.run("status", "a", "--json").expect(6).json,
                       onceward.run("list", "--json").json["operations"][0],
                       blog.publish("tides.md", article()).expect(6).json):
            assert (record["id"], record["state"]) == ("a", "delivery_started")
            assert not record["complete"]
        assert not onceward.run("list", "--state", "publicly_verified", "--json").json["operations"]
        page.rename(blog.public / "tides/index.html")
        record = blog.publish("tides.md", article()).expect(0).json
        assert (record["state"], record["attempts"]) == ("publicly_verified", first["attempts"])

    def test_a_recheck_of_a_replaced_version_says_so(self, blog: Blog) -> None:
        blog.publish("tides.md", article(), "--id", "old").expect(0)
        blog.publish("tides.md", article("At eleven."), "--id", "new").expect(0)
        refusal = blog.onceward.run("recheck", "old").expect(3).stderr
        assert "replaced by a newer version, new" in refusal


@pytest.mark.parametrize("mark", ["draft: true", "date: 2999-01-01"])
def test_a_hold_below_the_title_is_not_published_as_text(blog: Blog, mark: str) -> None:
    refusal = blog.refusal("tides.md", f"# Tides\n\n---\n{mark}\n---\nText.\n")
    assert "tides.md:3: this looks like front matter" in refusal


@pytest.mark.parametrize("field, status, sent",
                         [("content.markdown", 0, 1), ("article.html", 2, 0)])
def test_what_cannot_be_updated_gets_a_like_block_unchanged_or_not_at_all(
        onceward: Onceward, service: Service, field: str, status: int, sent: int) -> None:
    http = {"url": f"{service.url}/items", "json": {"title": "{{%s}}" % field}}
    intent = {"steps": [{"name": "send", "routes": [{"name": "api", "http": http}]}]}
    onceward.configure({"destinations": {"letter": {"intents": {"publish": intent}}}})
    body = "---\nWarning: mind the gap.\n---\n"
    onceward.run("publish", onceward.write("tides.md", f"# Tides\n\n{body}")).expect(status)
    assert [effect["title"] for effect in service.effects] == [body] * sent


def test_headings_have_ids(blog: Blog) -> None:
    blog.publish("tides.md", article("## Low water\n\n## Low water")).expect(0)
    assert 'id="low-water"' in blog.page("tides") and 'id="low-water-1"' in blog.page("tides")


def test_a_heading_keeps_its_own_id_beside_a_definition(blog: Blog) -> None:
    blog.publish("tides.md", article("## Words {#terms}\n\nNeap\n: A small tide.")).expect(0)
    assert 'id="terms"' in blog.page("tides")


@pytest.mark.parametrize("text, ids", [
    ("## A\n\n## A\n\n## A 1", ["a", "a-1", "a-1-1"]),
    ("## A 1\n\n## A\n\n## A", ["a-1", "a", "a-2"]),
    ("## A\n\n## B {#a}", ["a-1", "a"]),
    ("## A {#one}\n\n## B {.wide}", ["one", "b-wide"]),
    ("## A {#one}\n\n## B {#über}", ["one", "b-über"]),
    ("## A {#one .wide}\n\n## B {#two}", ["a-one-wide", "two"]),
    ("Two\nlines {#one}\n---", ["one"]),
])
def test_each_heading_has_an_id_of_its_own_and_passes(blog: Blog, text: str,
                                                      ids: list[str]) -> None:
    blog.publish("tides.md", article(text), "--wait", "10s").expect(0)
    assert re.findall('<h2 id="(.*?)"', blog.page("tides")) == ids


def test_a_bare_address_ends_where_chinese_goes_on(blog: Blog) -> None:
    blog.publish("tides.md", article("见 https://far.test/潮。**再**见 www.far.test就好")).expect(0)
    assert "/潮</a>。<strong>再</strong>见" in blog.page("tides")
    assert '<a href="http://www.far.test">www.far.test</a>就好' in blog.page("tides")


def test_no_character_breaks_the_feed(blog: Blog) -> None:
    odd = json.dumps("a\x0bb\ufffe\uffff ]]> &")
    blog.publish("tides.md", article(front=f"description: {odd}")).expect(0)
    assert "]]> &" in "".join(ElementTree.parse(blog.public / "feed.xml").getroot().itertext())
