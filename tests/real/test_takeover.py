"""`adopt --from` and `audit` on WordPress and Ghost, with posts counted through their APIs."""
from real.editors import GhostEditor, WordPressEditor
from real.writer import Writer
from support.articles import article
from support.program import Onceward


def write(onceward: Onceward, slug: str, text: str) -> None:
    onceward.write(f"posts/{slug}.md", article(text, title=slug))


def outcomes(onceward: Onceward, stem: str, *words: str, status: int = 0) -> dict[str, str]:
    report = onceward.run(*words, "--json").expect(status).json
    return {each["subject"].removeprefix(stem): each["outcome"] for each in report["articles"]}


ADOPT = ("adopt", "blog", "--from", "posts", "--yes")


def test_a_blog_is_taken_over_and_audited(writer: Writer) -> None:
    onceward, editor, stem = writer.onceward, writer.editor, writer.slug + "-"
    posts = {name: editor.write(stem + name, f"<p>On {name}.</p>")
             for name in ("same", "other", "draft")}
    posts["longer"] = editor.write(stem + "longer", "<p>On longer.</p><p>P.S. It is late.</p>")
    editor.edit(posts["draft"], status="draft")
    page = {"title": "A page", "slug": stem + "page"}
    if isinstance(editor, WordPressEditor):
        editor.api("POST", "/pages", {**page, "status": "publish"})
    else:
        assert isinstance(editor, GhostEditor)
        editor.api("POST", "/pages/", {"pages": [{**page, "status": "published"}]})
    for name in ("same", "longer", "draft", "page", "new"):
        write(onceward, stem + name, f"On {name}.")
    write(onceward, stem + "other", "A new text.")
    before = editor.posts(stem)
    assert "P.S. It is late." in onceward.run(*ADOPT[:-1]).expect(0).stdout
    assert outcomes(onceward, stem, *ADOPT) == {
        "same": "same", "other": "differs", "longer": "differs", "draft": "left", "page": "left",
        "new": "absent"}
    assert editor.posts(stem) == before

    for name in ("longer", "draft", "page", "new"):
        (onceward.write(f"posts/{stem}{name}.md", "")).unlink()
    onceward.run("publish", "posts").expect(0)
    after = {post.id: post for post in editor.posts(stem)}
    assert after.keys() == {post.id for post in posts.values()}
    assert "A new text." in after[posts["other"].id].text
    onceward.run("unpublish", stem + "same").expect(0)
    assert outcomes(onceward, stem, "audit") == {"same": "gone", "other": "intact"}
    editor.delete(posts["other"])
    assert outcomes(onceward, stem, "audit", status=6)["other"] == "lost"


def test_another_s_post_is_adopted_only_if_the_file_names_them(wordpress: Writer) -> None:
    onceward, editor, slug = wordpress.onceward, wordpress.editor, wordpress.slug
    assert isinstance(editor, WordPressEditor)
    post = editor.write(slug, "<p>By a guest.</p>")
    write(onceward, slug, "By a guest.")
    wordpress.configure(**editor.login("author"))
    assert outcomes(onceward, slug, *ADOPT) == {"": "left"}
    wordpress.configure()
    users = editor.api("GET", "/users?who=authors")
    editor.edit(post, author=next(user["id"] for user in users if user["slug"] == "author"))
    assert outcomes(onceward, slug, *ADOPT) == {"": "left"}
    onceward.write(f"posts/{slug}.md", f"---\ntitle: {slug}\nauthor: author\n---\nBy a guest.\n")
    assert outcomes(onceward, slug, *ADOPT) == {"": "same"}


def test_what_a_blog_does_to_an_article_is_no_difference(writer: Writer) -> None:
    onceward, slug = writer.onceward, writer.slug
    write(onceward, slug, """It's "nine" -- see [the map](https://example.org/map?a=1&b=2)...

## Times

1. One[^note]
2. Two

| Day | Boat |
| --- | --- |
| Mon | `<Ada>` |

```sh
echo "all aboard"
```

[^note]: At the pier.
""")
    onceward.run("publish", "posts", "--ledger", "earlier.db").expect(0)
    report = onceward.run(*ADOPT, "--json").expect(0).json["articles"]
    assert [(each["outcome"], each.get("difference")) for each in report] == [("same", None)]
