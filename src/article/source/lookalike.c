#include "article/source/lookalike.h"

#include "article/meta.h"
#include "article/source/front_matter.h"
#include "base/json.h"
#include "base/json_write.h"

/* Whether it would keep the article from readers, if it were front matter. */
static bool would_hold_back(const char *markdown)
{
    struct ow_front_matter front;
    struct ow_article_date date;
    struct ow_error ignored;
    (void)ow_front_matter_read(markdown, "", &front, &ignored);
    bool holds = ow_meta_hold(front.fields).key ||
                 (ow_meta_date(front.fields, "", &date, &ignored) == OW_OK && date.is_ahead);
    ow_front_matter_free(&front);
    return holds;
}

enum ow_code ow_keep_body_as_text(const struct ow_intent *intent, const json_t *source,
                                  json_t **content, struct ow_error *err)
{
    const char *markdown = ow_json_text(*content, "markdown");
    if (!source || !intent->article || !markdown || !ow_starts_with_front_matter(markdown))
        return OW_OK;
    /* The space makes another version, which only `latest` would not send as a second article. */
    if (intent->per_subject != OW_PER_SUBJECT_LATEST || would_hold_back(markdown))
        return ow_fail(err, OW_INVALID,
                       "%s:%" JSON_INTEGER_FORMAT ": this looks like front matter, which counts "
                       "only at the top of the file. Move it there, or start this line with a "
                       "space to publish it as text",
                       ow_json_text(source, "name") ? ow_json_text(source, "name") : "",
                       json_integer_value(json_object_get(source, "line")));
    /* One space means nothing in Markdown, and no front matter starts with one. */
    struct ow_text text = {0};
    ow_text_add(&text, " ");
    ow_text_add_spelled(&text, json_object_get(*content, "markdown"));
    json_t *kept = json_copy(*content);
    json_object_set_new(kept, "markdown", json_stringn_nocheck(text.bytes, text.length));
    ow_text_free(&text);
    json_decref(*content);
    *content = kept;
    return OW_OK;
}
