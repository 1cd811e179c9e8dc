#include <string.h>

#include "article/scratch.h"
#include "article/source/article.h"
#include "base/json_write.h"

#define PLAIN "post {\"title\":\"Hi\",\"markdown\":\"Text.\\n\"}"

struct row {
    const char *name;
    const char *text;
    const char *want; /* A part of "SLUG CONTENT", or of the error. */
    const char *file, *slug, *title;
};

static void check(const struct row *rows, size_t count, enum ow_code want)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *file = row->file ? row->file : "post.md";
        struct ow_article article;
        struct ow_error err = {0};
        put(file, row->text);
        enum ow_code code =
            ow_article_read(file, row->slug, row->title, &OW_DEFAULT_LIMITS, &article, &err);
        struct ow_text got = {0};
        ow_text_printf(&got, "%s ", code == OW_OK ? article.slug : err.message);
        if (code == OW_OK)
            ow_text_add_json(&got, article.content);
        if (code != want || !strstr(got.bytes, row->want))
            fail_msg("%s: got %s", row->name, got.bytes);
        ow_text_free(&got);
        ow_article_free(&article);
    }
}

static void the_way_a_file_was_saved_changes_nothing(void **unused)
{
    static const struct row rows[] = {
        {"front matter", "---\ntitle: Hi\n---\nText.\n", .want = PLAIN},
        {"a heading", "# Hi\nText.", .want = PLAIN},
        {"a heading with markup", "  # *Hi* ##\n\nText.\n", .want = PLAIN},
        {"Windows", "\uFEFF---\r\ntitle: Hi\r\n---\r\n\r\nText.\r\n\r\n", .want = PLAIN},
        {"blank lines", "\n \n--- \ntitle: Hi\n---\t\n \n\nText.\n \n\t\n", .want = PLAIN},
        {"capital keys", "---\nTITLE: Hi\nSlug: post\n...\nText.\n", .want = PLAIN, .file = "x.md"},
        {"empty front matter", "---\n---\n# Hi\n\nText.\n", .want = PLAIN},
        {"empty keys", "---\ntitle:\nslug: ''\ndate:\n---\n# Hi\nText.\n", .want = PLAIN},
        {"a folded title", "---\ntitle: >\n  Hi\n---\nText.\n", .want = PLAIN},
        {"TOML", "+++\nTitle = 'Hi'\n+++\n\nText.\n", .want = PLAIN},
        {"TOML on Windows", "\uFEFF+++\r\ntitle = \"Hi\"\r\n+++\r\nText.\r\n", .want = PLAIN},
        {"bare JSON", "{\n  \"title\": \"Hi\"\n}\n\nText.\n", .want = PLAIN},
        {"a bundle", "# Hi\nText.", .want = PLAIN, .file = "Post/index.md"},
        {"a first line that is the given title", "# Hi\n\nText.", .want = PLAIN, .title = "Hi"},
        {"JSON front matter", "---\n{\"title\": \"Hi\"}\n---\nText.\n", .want = PLAIN},
    };
    (void)unused;
    check(rows, OW_COUNT(rows), OW_OK);
}

static void title_slug_and_meta_come_from_the_right_place(void **unused)
{
    static const struct row rows[] = {
        {"options outrank the file", "---\ntitle: A\nslug: a\n---\nText.\n", .want = PLAIN,
         .slug = "post", .title = "Hi"},
        {"a heading stays if it is not the title", "---\ntitle: A\n---\n# B\n",
         .want = "\"markdown\":\"# B\\n\""},
        {"so it does with a given title", "# B\n", .want = "\"markdown\":\"# B\\n\"", .title = "A"},
        {"indented code keeps its indent", "# A\n\n    b  \n", .want = "\"    b  \\n\""},
        {"an empty key is not cut by the next", "---\ndescription:\ntitle: \"A #72\"\n---\nb",
         .want = "\"title\":\"A #72\""},
        {"a year is a title", "---\ntitle: 1984\n---\nb", .want = "\"title\":\"1984\""},
        {"numbers keep their spelling", "---\ntitle: 1.10\nslug: 007\n---\nb",
         .want = "007 {\"title\":\"1.10\""},
        {"other keys are meta", "---\nTags: [a]\npubDay: 1\nDate: 4 Mar 2026\n---\n# A\nb",
         .want = "\"meta\":{\"tags\":[\"a\"],\"pubDay\":1,\"date\":\"2026-03-04\"}"},
        {"TOML's types are YAML's",
         "+++\ntags = ['a']\ndate = 2026-03-04\n[extra]\nn = 1\n+++\n# A\nb",
         .want = "\"date\":\"2026-03-04\""},
        {"a name is tidied", "# A\nb", .want = "my-post {", .file = "a.b/ My  Post!.md"},
        {"an apostrophe is no gap", "# A\nb", .want = "its-v1-2 {", .file = "It's_v1.2.markdown"},
        {"any script is kept", "# A\nb", .want = "caf\u00E9-да-一度-हिंदी {",
         .file = "Cafe\u0301 ДА 一度 हिंदी.md"},
        {"a given slug is not tidied", "# A\nb", .want = "My_Post {", .slug = "My_Post"},
    };
    (void)unused;
    check(rows, OW_COUNT(rows), OW_OK);
}

static void a_refusal_names_the_place_and_the_cause(void **unused)
{
    static const struct row rows[] = {
        {"broken TOML", "\n+++\ntitle = 'A'\ntags = [a]\n+++\nb", .want = "post.md:4:"},
        {"broken JSON", "{\n\"title\": \"A\",\n}\nb", .want = "post.md:3:"},
        {"a title that YAML cuts", "---\ntitle: Round #72\n---\nb",
         .want = "post.md:2: `title` would be cut"},
        {"also on its own line", "---\ntitle:\n  Round #72\n---\nb",
         .want = "`title` would be cut"},
        {"unclosed", "---\ntitle: A\n\nb\n",
         .want = "post.md:1: this front matter is never closed"},
        {"broken YAML", "\n---\nslug: a\ntitle: A: b\n---\nb", .want = "post.md:4:"},
        {"no keys", "---\nwords\n---\nb", .want = "post.md:2: the front matter must be"},
        {"a key twice", "---\ntitle: A\nTitle: B\n---\nb", .want = "`title` twice"},
        {"a list as title", "---\nx: 1\ntitle: [A]\n---\nb",
         .want = "post.md:3: `title` must be text"},
        {"no title", "\n## A\nb", .want = "post.md:2: the title is missing"},
        {"an empty file", "", .want = "post.md:1: the title is missing"},
        {"an escape in the title", "# A\x1B[2J\nb", .want = "control character"},
        {"a title that is not UTF-8", "b", .want = "not UTF-8", .title = "\xE9"},
        {"no body", "# A\n\n", .want = "post.md:3: the article has no text"},
        {"Latin-1", "# A\n\ncaf\xE9\n", .want = "post.md:3: this is not UTF-8"},
        {"two days in one", "---\ntitle: A\ndate: 03/04/2026\n---\nb",
         .want = "post.md:3: the date \"03/04/2026\" is ambiguous"},
        {"a path as slug", "---\ntitle: A\nslug: a/b\n---\nb",
         .want = "post.md:3: the slug \"a/b\""},
        {"the parent as slug", "# A\nb", .want = "starts with a dot", .slug = ".."},
        {"a space in a slug", "# A\nb", .want = "has a space", .slug = "a b"},
        {"the feed as slug", "# A\nb", .want = "listing or feed", .slug = "feed.xml"},
        {"a name with no words", "# A\nb", .want = "--slug", .file = "!!.md"},
    };
    (void)unused;
    check(rows, OW_COUNT(rows), OW_INVALID);
}

static void a_file_past_the_limit_is_refused(void **unused)
{
    struct ow_article article;
    struct ow_error err;
    (void)unused;
    put("post.md", "# A\n\nMore than ten bytes.\n");
    assert_int_equal(ow_article_read("post.md", NULL, NULL,
                                     &(struct ow_limits){.content_bytes = 10}, &article, &err),
                     OW_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_way_a_file_was_saved_changes_nothing),
        SCRATCH_TEST(title_slug_and_meta_come_from_the_right_place),
        SCRATCH_TEST(a_refusal_names_the_place_and_the_cause),
        SCRATCH_TEST(a_file_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
