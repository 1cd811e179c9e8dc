#include "article/inspection/inspection.h"

#include <string.h>

#include "article/markdown/foreign.h"
#include "article/markdown/marks.h"
#include "base/json.h"

enum { SHOWN_BYTES_MAX = 80, FAULT_BYTES_MAX = 700 };

bool ow_inspection_refuse(const struct ow_inspection *inspection, size_t line, const char *format,
                          ...)
{
    struct ow_text words = {0};
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(&words, format, arguments);
    va_end(arguments);
    char *fault = ow_excerpt(words.bytes, words.length, FAULT_BYTES_MAX);
    json_object_update_new(inspection->answer,
                           json_pack("{ss sI}", "fault", fault, "line", (json_int_t)line));
    free(fault);
    ow_text_free(&words);
    return false;
}

static bool is_set(const struct ow_inspection *inspection, const char *key)
{
    return json_is_true(json_object_get(inspection->task, key));
}

/* Jekyll reads its tags in code too, where {% raw %} guards the others. */
static bool would_show(const struct ow_inspection *inspection, const struct ow_foreign *item)
{
    const char *text = inspection->markdown + item->offset;
    if ((item->kind == OW_FOREIGN_SHORTCODE || item->kind == OW_FOREIGN_FORMULA) &&
        is_set(inspection, "has_builder"))
        return false;
    return item->is_in_prose || (is_set(inspection, "is_jekyll") && ow_starts_with(text, "{%") &&
                                 ow_starts_with(text + 2 + strspn(text + 2, "- "), "raw"));
}

static bool inspect_foreign(const struct ow_inspection *inspection,
                            const struct ow_foreigners *found)
{
    static const char *const faults[] = {
        [OW_FOREIGN_SHORTCODE] = "is a shortcode, which this destination would print as text. "
                                 "Replace it with what it stands for, or put it in backticks",
        [OW_FOREIGN_TEMPLATE] =
            "is a Liquid or template tag, which this destination would print as "
            "text. Replace it with what it stands for, or put it in backticks",
        [OW_FOREIGN_ATTRIBUTES] =
            "sets attributes, which this destination would print as text. Remove it",
        [OW_FOREIGN_IMPORT] =
            "is MDX, which this destination would print as text. Remove it, or put it in backticks",
        [OW_FOREIGN_PICTURE] =
            "would be printed as text, not shown. Write it as ![what it shows](<its path>), "
            "with a blank line between it and any HTML",
        [OW_FOREIGN_DIRECTIVE] =
            "is another generator's directive, which this destination would print as text. Write "
            "it as plain Markdown, such as a quotation, or put it in backticks",
        [OW_FOREIGN_COMMENT] = "is a comment that this destination would show to readers. Remove "
                               "it, or put it in backticks",
        [OW_FOREIGN_FORMULA] =
            "is a formula whose backslashes Markdown would drop. Put it in a block of code",
    };
    for (const struct ow_foreign *item = found->items; item && item < found->items + found->count;
         item++) {
        if (!would_show(inspection, item))
            continue;
        char *shown =
            ow_excerpt(inspection->markdown + item->offset, item->length, SHOWN_BYTES_MAX);
        ow_inspection_refuse(inspection, ow_line_at(inspection->markdown, item->offset), "%s %s",
                             shown, faults[item->kind]);
        free(shown);
        return false;
    }
    return true;
}

json_t *ow_inspect(const json_t *task, const struct ow_reader *reader)
{
    const char *markdown = ow_json_text(task, "markdown");
    struct ow_foreigners foreigners = ow_foreign_syntax(markdown);
    char *masked = ow_mask_shortcodes(markdown, &foreigners);
    const struct ow_inspection inspection = {task, markdown, masked, reader, json_object()};
    if (inspect_foreign(&inspection, &foreigners) && ow_inspect_markup(&inspection))
        ow_inspect_files(&inspection);
    free(masked);
    free(foreigners.items);
    return inspection.answer;
}
