#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/scratch.h"
#include "article/site/pages.h"
#include "article/site/render.h"

#define URL "https://blog.example/notes"

static void render_for(const char *slug)
{
    struct ow_error err;
    if (ow_site_render("content", "public", URL "/", slug, &err) != OW_OK)
        fail_msg("%s", err.message);
}

static void render(void)
{
    render_for(NULL);
}

static void render_fails(const char *slug, const char *message)
{
    struct ow_error err;
    assert_int_not_equal(ow_site_render("content", "public", URL, slug, &err), OW_OK);
    if (!strstr(err.message, message))
        fail_msg("%s", err.message);
}

static ino_t inode(const char *path)
{
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    return file.st_ino;
}

static void backdate(const char *path)
{
    const struct timespec long_ago[] = {{.tv_sec = 86400}, {.tv_sec = 86400}};
    assert_int_equal(utimensat(AT_FDCWD, path, long_ago, 0), 0);
}

static void a_title_stays_text_and_a_body_keeps_its_html(void **unused)
{
    (void)unused;
    put("content/né.md", "---\ntitle: '<b> & \"$\"'\ndate: 2026-03-04\n---\nA <kbd>key</kbd>.\n");
    render();
    const char *page = "public/né/index.html";
    assert_true(holds(page, "<title>&lt;b&gt; &amp; &quot;$&quot;</title>"));
    assert_true(holds(page, "<link rel=\"canonical\" href=\"" URL "/n%C3%A9/\">"));
    assert_true(holds(page, "<p>A <kbd>key</kbd>.</p>"));
    assert_true(holds(page, "4 March 2026"));
    assert_true(holds(page, "script-src 'none'"));
    assert_true(holds("public/index.html", "<a href=\"" URL "/n%C3%A9/\">&lt;b&gt;"));
    assert_true(holds("public/feed.xml", "<title>&lt;b&gt;"));
}

static void only_changed_or_damaged_pages_are_written(void **unused)
{
    (void)unused;
    put("content/same.md", "# Same\nOne.");
    put("content/edited.md", "# Edited\nOne.");
    put("content/damaged.md", "# Damaged\nOne.");
    render();
    ino_t page = inode("public/same/index.html");
    ino_t listing = inode("public/index.html");
    put("content/edited.md", "# Edited\nTwo.");
    assert_int_equal(truncate("public/damaged/index.html", 20), 0);
    render();
    assert_int_equal(inode("public/same/index.html"), page);
    assert_int_equal(inode("public/index.html"), listing);
    assert_true(holds("public/edited/index.html", "<p>Two.</p>"));
    assert_true(holds("public/damaged/index.html", "<p>One.</p>"));
}

static void a_new_version_keeps_the_first_date(void **unused)
{
    (void)unused;
    put("content/post.md", "# Post\nOne.");
    backdate("content/post.md");
    render();
    put("content/post.md", "# Post\nTwo.");
    render();
    assert_true(holds("public/post/index.html", "2 January 1970"));
}

static void bad_files_are_left_out_and_keep_their_last_page(void **unused)
{
    (void)unused;
    put("content/spoiled.md", "# Spoiled\nOnce good.");
    render();
    put("content/spoiled.md", "---\ntitle: [\n---\n");
    put("content/latin.md", "# Caf\xE9\n");
    put("content/caf\xE9.md", "# Name\n");
    put("content/index.html.md", "# Usurper\n");
    put("content/blocked.md", "# Blocked\n");
    put("public/blocked", "A file where its folder would go.");
    assert_int_equal(mkfifo("content/pipe.md", 0600), 0);
    put("content/whole.md", "# Whole\nText.");
    render_fails(NULL, "left out: ");
    assert_true(holds("public/index.html", "/whole/"));
    assert_false(holds("public/index.html", "Blocked"));
    assert_false(holds("public/index.html", "Usurper"));
    assert_true(holds("public/spoiled/index.html", "Once good."));
}

static void with_a_slug_only_that_article_fails_the_build(void **unused)
{
    (void)unused;
    put("content/spoiled.md", "---\ntitle: [\n---\n");
    put("content/whole.md", "# Whole\nText.");
    render_for("whole");
    render_fails("spoiled", "spoiled.md");
    render_fails("absent", "no article absent.md");
}

static void a_hand_made_file_is_never_overwritten(void **unused)
{
    static const char *const paths[] = {"public/index.html", "public/feed.xml",
                                        "public/post/index.html"};
    (void)unused;
    put("content/post.md", "# Post\nText.");
    for (size_t i = 0; i < OW_COUNT(paths); i++) { /* The first is there before any build. */
        put(paths[i], "<!doctype html>\nBy hand.");
        render_fails("post", paths[i]);
        assert_true(holds(paths[i], "By hand."));
        assert_int_equal(unlink(paths[i]), 0);
        render();
    }
}

static void its_own_pages_are_known_without_the_notes(void **unused)
{
    (void)unused;
    put("content/post.md", "# Post\nOne.");
    render();
    assert_int_equal(unlink("public/.onceward-build.json"), 0);
    put("content/post.md", "# Another title\nTwo.");
    render();
    assert_true(holds("public/post/index.html", "<p>Two.</p>"));
}

/* Runs in each child, and ends it as the kernel would at a limit. */
static void die_once_if_asked(void)
{
    if (unlink("parser-must-die") == 0)
        raise(SIGKILL);
}

static void a_body_that_kills_the_parser_waits_until_it_is_saved_anew(void **unused)
{
    (void)unused;
    assert_int_equal(pthread_atfork(NULL, NULL, die_once_if_asked), 0);
    put("parser-must-die", "");
    put("content/costly.md", "# Costly\nText.");
    put("content/whole.md", "# Whole\nText.");
    backdate("content/costly.md");
    render_fails(NULL, "costly.md");
    assert_true(exists("public/whole/index.html"));
    render_fails(NULL, "costly.md");
    assert_false(exists("public/costly/index.html"));
    put("content/costly.md", "# Costly\nText.");
    render();
    assert_true(exists("public/costly/index.html"));
}

static void only_its_own_pages_are_removed(void **unused)
{
    static const char *const files[] = {"content/gone.md", "content/album.md", "content/taken.md"};
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(files); i++)
        put(files[i], "# Title\nText.");
    put("public/about/index.html", "By hand.");
    render();
    put("public/album/photo.png", "By hand.");
    put("public/taken/index.html", "By hand.");
    for (size_t i = 0; i < OW_COUNT(files); i++)
        assert_int_equal(unlink(files[i]), 0);
    render();
    assert_false(exists("public/gone"));
    assert_false(exists("public/album/index.html"));
    assert_true(exists("public/album/photo.png"));
    assert_true(exists("public/about/index.html"));
    assert_true(exists("public/taken/index.html"));
}

static void a_missing_content_folder_removes_nothing(void **unused)
{
    struct ow_error err;
    (void)unused;
    put("content/post.md", "# Post\nText.");
    render();
    assert_int_equal(ow_site_render("mistyped", "public", URL, NULL, &err), OW_INVALID);
    assert_true(holds("public/index.html", "/post/"));
    assert_true(exists("public/post/index.html"));
}

static void the_listing_is_paged_newest_first(void **unused)
{
    (void)unused;
    for (int day = 1; day <= 20; day++) {
        char *path = ow_format("content/%d.md", day);
        char *text = ow_format("---\ndate: 2026-03-%d\n---\n# Day %d\n", day, day);
        put(path, text);
        free(text);
        free(path);
    }
    put("content/page.md", "---\ndate: 2020-01-01\n---\n# Oldest\n");
    render();
    assert_true(holds("public/index.html", "<a rel=\"next\" href=\"" URL "/page/2/\">"));
    assert_false(holds("public/index.html", "Oldest"));
    assert_true(holds("public/page/2/index.html", "Oldest"));
    assert_false(holds("public/page/2/index.html", "rel=\"next\""));
    assert_true(holds("public/page/index.html", "<title>Oldest</title>"));
    assert_int_equal(ow_listing_page_count(2001), 96);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_title_stays_text_and_a_body_keeps_its_html),
        SCRATCH_TEST(only_changed_or_damaged_pages_are_written),
        SCRATCH_TEST(a_new_version_keeps_the_first_date),
        SCRATCH_TEST(bad_files_are_left_out_and_keep_their_last_page),
        SCRATCH_TEST(with_a_slug_only_that_article_fails_the_build),
        SCRATCH_TEST(a_hand_made_file_is_never_overwritten),
        SCRATCH_TEST(its_own_pages_are_known_without_the_notes),
        SCRATCH_TEST(a_body_that_kills_the_parser_waits_until_it_is_saved_anew),
        SCRATCH_TEST(only_its_own_pages_are_removed),
        SCRATCH_TEST(a_missing_content_folder_removes_nothing),
        SCRATCH_TEST(the_listing_is_paged_newest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
