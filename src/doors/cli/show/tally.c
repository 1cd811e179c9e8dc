#include "doors/cli/show/tally.h"

#include "base/json.h"
#include "doors/cli/show/record.h"
#include "doors/cli/show/review.h"

enum { OUTCOME_COLUMNS = 14, INDENT = 4 };

json_t *ow_tally_of(const struct ow_tally_row *rows, json_t *articles)
{
    json_t *counts = json_object();
    for (const struct ow_tally_row *row = rows; row->name; row++) {
        json_int_t count = 0;
        for (size_t i = 0; i < json_array_size(articles); i++)
            count += ow_same(ow_json_text(json_array_get(articles, i), "outcome"), row->name);
        json_object_set_new(counts, row->name, json_integer(count));
    }
    return json_pack("{so sO}", "counts", counts, "articles", articles);
}

static void show_article(const struct ow_terminal *out, const struct ow_tally_row *row,
                         const json_t *article)
{
    ow_print_mark(out, row->style);
    ow_print_padded(out, row->style, OUTCOME_COLUMNS, row->words);
    if (ow_json_text(article, "file"))
        ow_print(out, OW_PLAIN, "%s", ow_shown(article, "file"));
    else
        ow_print(out, OW_PLAIN, "%s at %s", ow_shown(article, "subject"),
                 ow_shown(article, "destination"));
    if (ow_json_text(article, "url"))
        ow_print(out, OW_FAINT, "  %s", ow_shown(article, "url"));
    ow_print_break(out);
    if (ow_json_text(article, "detail")) {
        ow_print_padded(out, OW_PLAIN, INDENT, "");
        ow_print_wrapped(out, OW_PLAIN, INDENT, ow_shown(article, "detail"));
    }
    const json_t *checks = json_object_get(article, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (json_is_true(json_object_get(check, "ok")))
            continue;
        ow_show_check(out, check);
        if (ow_same(ow_json_text(check, "name"), "status"))
            break; /* With no page, the others fail too. */
    }
    ow_show_runs(out, json_object_get(article, "difference"));
}

void ow_show_tally(const struct ow_terminal *out, const struct ow_tally_row *rows,
                   const json_t *tally)
{
    const json_t *articles = json_object_get(tally, "articles");
    struct ow_text counts = {0};
    bool has_shown = false;
    for (const struct ow_tally_row *row = rows; row->name; row++) {
        json_int_t count =
            json_integer_value(json_object_get(json_object_get(tally, "counts"), row->name));
        if (count > 0)
            ow_text_printf(&counts, "%s%" JSON_INTEGER_FORMAT " %s", counts.bytes ? ", " : "",
                           count, row->words);
        has_shown |= count > 0 && !row->is_only_counted;
        for (size_t i = 0; !row->is_only_counted && i < json_array_size(articles); i++)
            if (ow_same(ow_json_text(json_array_get(articles, i), "outcome"), row->name))
                show_article(out, row, json_array_get(articles, i));
    }
    if (has_shown)
        ow_print_break(out);
    ow_print_line(out, OW_STRONG, "%s", counts.bytes ? counts.bytes : "There are no articles.");
    ow_text_free(&counts);
}
