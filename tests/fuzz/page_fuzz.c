/* Input: an article, %%, a page, %%, the article's previous version. Any page gets a verdict. The
 * article's own rendering passes, and fails once its end is cut off or changed. */
#include <string.h>

#include "article/checks/checks.h"
#include "article/checks/stored.h"
#include "article/markdown/markdown.h"
#include "fuzz.h"

#define URL "https://blog.test/post/"
#define ENDING "The very last words of 1907"

/* The body's fault, or NULL. */
static char *compare(const char *markdown, const char *previous, const char *html)
{
    struct ow_page *page = ow_page_parse(html, strlen(html), URL);
    if (!page)
        return ow_copy("nested too deeply");
    json_t *versions = json_pack("[s*]", previous);
    const struct ow_expected expected = {
        .title = "Post", .markdown = markdown, .url = URL, .previous = versions};
    json_t *sides = json_object();
    char *fault = ow_check_body(&expected, page, sides);
    REQUIRE(fault || json_object_size(sides) == 0, "a page that passes has a difference");
    require_sound_json(sides);
    free(ow_check_title(&expected, page));
    free(ow_check_canonical(&expected, page, &(const char *){NULL}));
    json_decref(sides);
    json_decref(versions);
    ow_page_free(page);
    return fault;
}

static char *compare_in_theme(const char *markdown, const char *html)
{
    char *page = ow_format("<!doctype html><title>Post</title><nav><a href=/>Home</a></nav>"
                           "<article><h1>Post</h1><div>%s</div></article><footer>Bye.</footer>",
                           html);
    char *fault = compare(markdown, markdown, page);
    free(page);
    return fault;
}

static void require_true_verdicts(const char *start)
{
    char *markdown = ow_format("%s\n\n" ENDING "\n", start);
    char *html = ow_markdown_to_html(markdown, strlen(markdown));
    char *fault = compare_in_theme(markdown, html);
    REQUIRE(!fault, "its own rendering fails: %s\n%s", fault, html);

    char *ending = strstr(html, ENDING);
    REQUIRE(ending, "the rendering has no end");
    ending[strlen(ENDING) - 1] = '8';
    REQUIRE(fault = compare_in_theme(markdown, html), "a changed number passes:\n%s", html);
    free(fault);
    *ending = '\0';
    REQUIRE(fault = compare_in_theme(markdown, html), "a page that is cut passes:\n%s", html);
    free(fault);
    free(html);
    free(markdown);
}

/* As raw HTML and shortcodes can. */
static bool may_hide_text(const char *markdown)
{
    for (const char *at = markdown; (at = strchr(at, '<')); at++)
        if (at[1] != ' ' && at[1] != '<')
            return true;
    return strstr(markdown, "{{<") || strstr(markdown, "{{%");
}

void fuzz(const struct ow_text *input)
{
    if (!is_text(input)) /* A page is decoded before it is compared. */
        return;
    struct ow_text markdown = part_of(input, 0);
    struct ow_text html = part_of(input, 1);
    struct ow_text previous = part_of(input, 2);
    free(compare(markdown.bytes, previous.bytes, html.bytes));
    json_decref(ow_stored_difference(html.bytes, markdown.bytes, URL));
    if (!may_hide_text(markdown.bytes) && !strstr(markdown.bytes, "last words"))
        require_true_verdicts(markdown.bytes);
    ow_text_free(&markdown);
    ow_text_free(&html);
    ow_text_free(&previous);
}
