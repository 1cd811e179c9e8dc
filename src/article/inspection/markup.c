/* What an article's raw HTML would do to its page. */
#include <string.h>
#include <strings.h>

#include "article/checks/body/align.h"
#include "article/inspection/inspection.h"
#include "article/markdown/markdown.h"
#include "article/markdown/marks.h"
#include "article/markdown/references.h"
#include "article/markdown/tags.h"
#include "base/json.h"

#define ANY_PAGE "http://localhost/article/"

static size_t line_of(const json_t *tag)
{
    return tag ? (size_t)json_integer_value(json_object_get(tag, "line")) : 1;
}

static bool is_one_of(const json_t *tag, const char *const *names)
{
    while (*names && strcasecmp(*names, ow_json_text(tag, "name")) != 0)
        names++;
    return *names && json_integer_value(json_object_get(tag, "role")) == OW_TAG_MARKUP;
}

#define IS_ONE_OF(tag, ...) is_one_of(tag, (const char *const[]){__VA_ARGS__, NULL})

static const char *fault_of(const json_t *tag, bool has_builder)
{
    const char *text = ow_json_text(tag, "text");
    json_int_t role = json_integer_value(json_object_get(tag, "role"));
    if (role == OW_TAG_COMPONENT)
        return "is a component of MDX, which only its own site can show. Replace it with Markdown "
               "or "
               "plain HTML, or put it in backticks";
    if (role == OW_TAG_WORD && has_builder)
        return "would be taken for HTML by the site's builder, and readers would not see it. Put "
               "it in backticks";
    if (IS_ONE_OF(tag, "meta") && strcasestr(text, "refresh"))
        return "would send readers to another page. Remove it, or put it in backticks";
    if (IS_ONE_OF(tag, "base"))
        return "would change where every link of the page leads. Remove it, or put it in backticks";
    return NULL;
}

/* The first tag that hides what follows it, and is never closed; or NULL. */
static const json_t *find_unclosed(const json_t *tags)
{
    const json_t *open = NULL;
    for (size_t i = 0; i < json_array_size(tags); i++) {
        const json_t *tag = json_array_get(tags, i);
        const char *text = ow_json_text(tag, "text");
        bool hides = IS_ONE_OF(tag, "iframe", "script", "style", "textarea", "title", "video",
                               "audio", "canvas", "select", "noscript", "template", "plaintext",
                               "xmp", "svg", "dialog") ||
                     strcasestr(text, " hidden") || strcasestr(text, "display:");
        if (open && text[1] == '/' &&
            strcasecmp(ow_json_text(open, "name"), ow_json_text(tag, "name")) == 0)
            open = NULL;
        else if (!open && hides && text[1] != '/')
            open = tag;
    }
    return open;
}

static bool refuse_hidden_end(const struct ow_inspection *inspection, const json_t *tags)
{
    const json_t *tag = find_unclosed(tags);
    if (tag)
        return ow_inspection_refuse(
            inspection, line_of(tag),
            "%.80s is never closed, and would hide the rest of the article. "
            "End it with </%s>, since /> does not, or put it in backticks",
            ow_json_text(tag, "text"), ow_json_text(tag, "name"));
    const char *comment = NULL;
    for (const char *at = inspection->masked; (at = strstr(at, "<!--")); at++)
        comment = at;
    if (comment && !strstr(comment, "-->"))
        return ow_inspection_refuse(
            inspection, ow_line_at(inspection->masked, (size_t)(comment - inspection->masked)),
            "this comment is never closed, and would hide the rest of the article. End it with "
            "-->");
    return ow_inspection_refuse(
        inspection, line_of(json_array_get(tags, json_array_size(tags) - 1)),
        "the article's own HTML hides its end or is nested too deeply. Close "
        "the open tag, or put it in backticks");
}

static size_t count_references(const struct ow_blocks *blocks)
{
    json_t *references = ow_page_references(blocks->own_page);
    size_t count = json_array_size(references);
    json_decref(references);
    return count;
}

/* Whether readers would miss anything if the builder left raw HTML out, as some do. */
static bool needs_raw_html(const struct ow_inspection *inspection, const struct ow_blocks *whole)
{
    char *html = ow_markdown_to_safe_html(inspection->masked);
    struct ow_blocks safe;
    (void)ow_blocks_of_article(html, ANY_PAGE, NULL, NULL, &safe);
    size_t *places = ow_alloc(whole->count + 1, sizeof *places);
    struct ow_mismatch mismatch = ow_align(whole, &safe, ANY_PAGE, places);
    bool is_needed = mismatch.fault || count_references(&safe) < count_references(whole);
    free(mismatch.fault);
    json_decref(mismatch.sides);
    free(places);
    ow_blocks_free(&safe);
    free(html);
    return is_needed;
}

static void note_line(const struct ow_inspection *inspection, const char *key, const json_t *tag)
{
    if (!json_object_get(inspection->answer, key))
        json_object_set_new(inspection->answer, key, json_integer((json_int_t)line_of(tag)));
}

static bool inspect_whole(const struct ow_inspection *inspection, const json_t *tags,
                          bool has_builder)
{
    char *html = ow_markdown_to_html(inspection->masked, strlen(inspection->masked));
    struct ow_blocks whole;
    bool has_end = ow_blocks_of_article(html, ANY_PAGE, NULL, NULL, &whole);
    if (has_end && has_builder && needs_raw_html(inspection, &whole)) {
        size_t first = 0; /* Marks within a line, such as <kbd>, seldom hold what is missed. */
        while (first + 1 < json_array_size(tags) &&
               IS_ONE_OF(json_array_get(tags, first), "kbd", "em", "i", "b", "strong", "span",
                         "small", "u", "abbr"))
            first++;
        note_line(inspection, "raw_html", json_array_get(tags, first));
    }
    ow_blocks_free(&whole);
    free(html);
    return has_end || refuse_hidden_end(inspection, tags);
}

bool ow_inspect_markup(const struct ow_inspection *inspection)
{
    bool has_builder = json_is_true(json_object_get(inspection->task, "has_builder"));
    json_t *tags = ow_markdown_tags(inspection->masked);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(tags); i++) {
        const json_t *tag = json_array_get(tags, i);
        const char *fault = fault_of(tag, has_builder);
        if (fault)
            is_sound = ow_inspection_refuse(inspection, line_of(tag), "%.80s %s",
                                            ow_json_text(tag, "text"), fault);
        if (IS_ONE_OF(tag, "iframe", "script", "style", "object", "embed", "svg", "source",
                      "form") ||
            strcasestr(ow_json_text(tag, "text"), "srcset"))
            note_line(inspection, "embed", tag);
    }
    if (is_sound && (json_array_size(tags) > 0 || strstr(inspection->masked, "<!--")))
        is_sound = inspect_whole(inspection, tags, has_builder);
    json_decref(tags);
    return is_sound;
}
