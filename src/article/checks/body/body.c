/* The `body` check: the article is on the page, and nothing of an earlier version is. */
#include <string.h>

#include "article/checks/body/align.h"
#include "article/checks/body/diagram.h"
#include "article/checks/body/dialect.h"
#include "article/checks/body/leftover.h"
#include "article/checks/checks.h"

static char *find_leftover(const struct ow_expected *expected, const struct ow_placement *placement)
{
    char *fault = NULL;
    for (size_t version = 0; version < json_array_size(expected->previous) && !fault; version++) {
        json_t *readings =
            ow_readings_of(json_string_value(json_array_get(expected->previous, version)));
        for (size_t i = 0; i < json_array_size(readings) && !fault; i++) {
            struct ow_blocks previous;
            (void)ow_blocks_of_article(json_string_value(json_array_get(readings, i)),
                                       placement->page->url, expected->ignore, expected->places,
                                       &previous);
            fault = ow_find_leftover(placement, &previous);
            ow_blocks_free(&previous);
        }
        json_decref(readings);
    }
    return fault;
}

static struct ow_mismatch compare(const struct ow_expected *expected, const char *reading,
                                  const struct ow_page *page, const struct ow_blocks *found)
{
    struct ow_blocks article;
    bool is_whole =
        ow_blocks_of_article(reading, page->url, expected->ignore, expected->places, &article);
    size_t *places = ow_alloc(article.count + 1, sizeof *places);
    struct ow_mismatch mismatch = {0};
    if (is_whole)
        mismatch = ow_align(&article, found, page->url, places);
    else
        mismatch.fault = ow_copy("the article's own HTML hides its end or is nested too deeply; "
                                 "close the open tag, or put it in backticks");
    if (!mismatch.fault) {
        struct ow_contrast contrast = {0};
        mismatch.fault = find_leftover(expected, &(struct ow_placement){.article = &article,
                                                                        .page = page,
                                                                        .found = found,
                                                                        .places = places,
                                                                        .contrast = &contrast});
        mismatch.sides = ow_sides_of(contrast);
    }
    free(places);
    ow_blocks_free(&article);
    return mismatch;
}

static char *find_fault(const struct ow_expected *expected, const struct ow_page *page,
                        json_t *sides)
{
    struct ow_blocks found =
        ow_blocks_of_page(page, expected->title, expected->ignore, expected->places);
    json_t *readings = ow_readings_of(expected->markdown);
    struct ow_mismatch best = {0};
    for (size_t i = 0; i < json_array_size(readings) && best.placed != OW_ALL_PLACED; i++)
        ow_keep_furthest(
            &best, compare(expected, json_string_value(json_array_get(readings, i)), page, &found));
    json_decref(readings);
    ow_blocks_free(&found);
    json_object_update_new(sides, best.sides);
    return best.fault;
}

static bool says_html_was_omitted(const struct ow_page *page)
{
    for (const GumboNode *node = page->root; node; node = ow_html_next(node, page->root))
        if (node->type == GUMBO_NODE_COMMENT && strstr(node->v.text.text, "raw HTML omitted"))
            return true;
    return false;
}

char *ow_check_body(const struct ow_expected *expected, const struct ow_page *page, json_t *sides)
{
    struct ow_expected adapted = *expected;
    json_t *ignore =
        json_is_array(expected->ignore) ? json_deep_copy(expected->ignore) : json_array();
    if (ow_diagrams_are_drawn(expected->markdown, page))
        json_array_append_new(ignore, json_string(OW_DIAGRAM_CLASSES));
    adapted.ignore = ignore;
    char *fault = find_fault(&adapted, page, sides);
    json_decref(ignore);
    if (!fault || !says_html_was_omitted(page))
        return fault;
    char *explained = ow_format("%s. The site's builder has left out raw HTML, as Hugo does unless "
                                "markup.goldmark.renderer.unsafe is true",
                                fault);
    free(fault);
    return explained;
}
