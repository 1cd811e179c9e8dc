#include "engine/transactions/bindings.h"

#include "engine/transactions/subject_memory.h"

static json_t *uploads_of(const struct ow_facts *facts)
{
    json_t *uploads = json_object();
    for (size_t i = 0; i < facts->step_count; i++)
        if (facts->steps[i].applied)
            json_object_set(uploads, ow_item_id(facts, facts->steps[i].item),
                            facts->steps[i].result);
    return uploads;
}

enum ow_code ow_bindings_make(const struct ow_intent *intent, const struct ow_operation *operation,
                              json_t *content, const json_t *rendering, struct ow_bindings *out,
                              struct ow_error *err)
{
    *out = (struct ow_bindings){.result = ow_facts_result(&operation->facts)};
    if (!intent->article) {
        out->content = json_incref(content);
        return OW_OK;
    }
    if (ow_article_content(content, NULL, &out->content, err) != OW_OK)
        return err->code;
    json_t *uploads = uploads_of(&operation->facts);
    const struct ow_article_view view = {.terms = intent->article,
                                         .content = out->content,
                                         .slug = operation->identity.subject,
                                         .about = operation->facts.about,
                                         .uploads = uploads,
                                         .rendering = rendering};
    out->targets = ow_article_targets(&view);
    enum ow_code code = ow_article_values(&view, &out->article, err);
    json_decref(uploads);
    return code;
}

void ow_bindings_free(struct ow_bindings *bindings)
{
    json_decref(bindings->content);
    json_decref(bindings->result);
    json_decref(bindings->article);
    json_decref(bindings->targets);
    *bindings = (struct ow_bindings){0};
}

struct ow_values ow_bindings_values(const struct ow_bindings *bindings,
                                    const struct ow_operation *operation,
                                    const struct ow_step *step)
{
    const json_t *files = json_object_get(bindings->article, "files");
    return (struct ow_values){.identity = &operation->identity,
                              .created_at = operation->facts.created_at,
                              .content = bindings->content,
                              .result = bindings->result,
                              .item =
                                  step && step->item ? json_array_get(files, step->item - 1) : NULL,
                              .article = bindings->article};
}
