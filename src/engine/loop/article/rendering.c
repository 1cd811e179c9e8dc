#include "engine/loop/article/rendering.h"

#include "base/json.h"

json_t *ow_rendering_task(const struct ow_intent *intent, const struct ow_step *step,
                          const struct ow_bindings *bindings, const json_t *at_hand)
{
    const struct ow_article_terms *terms = intent->article;
    if (!terms || step->item || json_equal(bindings->targets, json_object_get(at_hand, "targets")))
        return NULL;
    if (!terms->uses_html && !(terms->uses_source && json_object_size(bindings->targets) > 0))
        return NULL;
    return json_pack("{ss sO* sO sb}", "task", "render", "markdown",
                     json_object_get(bindings->content, "markdown"), "targets", bindings->targets,
                     "wants_html", terms->uses_html);
}

json_t *ow_rendering_from(json_t *output, const struct ow_bindings *bindings)
{
    if (!ow_json_text(output, "markdown"))
        return NULL;
    json_t *rendering = json_copy(output);
    json_object_set(rendering, "targets", bindings->targets);
    return rendering;
}
