#include "drill/demo/script.h"

#include "article/child.h"
#include "article/inspection/inspection.h"
#include "article/markdown/foreign.h"
#include "article/markdown/references.h"
#include "base/json.h"

static char *quote_foreign(const char *markdown)
{
    struct ow_foreigners found = ow_foreign_syntax(markdown);
    struct ow_text quoted = {0};
    size_t done = 0;
    for (size_t i = 0; i < found.count; i++) {
        const struct ow_foreign *item = &found.items[i];
        if (!item->is_in_prose || item->offset < done)
            continue;
        ow_text_printf(&quoted, "%.*s`%.*s`", (int)(item->offset - done), markdown + done,
                       (int)item->length, markdown + item->offset);
        done = item->offset + item->length;
    }
    ow_text_add(&quoted, markdown + done);
    free(found.items);
    return ow_text_take(&quoted);
}

/* What the task `inspect` gives for the adapted text, and that as `markdown`. */
static json_t *adapt(const char *markdown)
{
    char *quoted = quote_foreign(markdown);
    json_t *references = ow_references_of(quoted);
    json_t *targets = json_object();
    for (size_t i = 0; i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        if (ow_json_text(reference, "name"))
            ow_json_set_text(targets, ow_json_text(reference, "name"),
                             "https://elsewhere.invalid/");
    }
    char *adapted = ow_references_rewrite(quoted, targets);
    json_t *answer = json_pack("{ss sb}", "markdown", adapted, "is_from_file", true);
    json_object_update_new(answer, ow_inspect(answer, NULL));
    free(adapted);
    json_decref(targets);
    json_decref(references);
    free(quoted);
    return answer;
}

enum ow_code ow_script_adapt(struct ow_article *article, struct ow_error *err)
{
    json_t *answer = NULL;
    if (ow_parse_in_child(adapt, ow_json_text(article->content, "markdown"), &answer, err) != OW_OK)
        return err->code;
    json_object_del(article->content, "meta");
    json_object_del(article->content, "files");
    json_object_set(article->content, "markdown", json_object_get(answer, "markdown"));
    free(article->slug);
    article->slug = ow_copy("post");
    enum ow_code code = OW_OK;
    if (ow_json_text(answer, "fault"))
        code = ow_fail(err, OW_INVALID, "%s:%lld: %s", ow_json_text(article->source, "name"),
                       json_integer_value(json_object_get(article->source, "line")) +
                           json_integer_value(json_object_get(answer, "line")) - 1,
                       ow_json_text(answer, "fault"));
    json_decref(answer);
    return code;
}
