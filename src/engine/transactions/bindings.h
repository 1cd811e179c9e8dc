/* What an operation's templates read, besides what an attempt finds out on its way. */
#pragma once

#include "article/values.h"
#include "config/template.h"
#include "core/operation.h"

/* It owns each of these. All but `content` and `result` may be NULL. */
struct ow_bindings {
    json_t *content;
    json_t *result;
    json_t *article;
    json_t *targets; /* See ow_article_targets(). */
};

/* `rendering` is as in struct ow_article_view, and may be NULL. Free `out` either way. */
enum ow_code ow_bindings_make(const struct ow_intent *intent, const struct ow_operation *operation,
                              json_t *content, const json_t *rendering, struct ow_bindings *out,
                              struct ow_error *err);
void ow_bindings_free(struct ow_bindings *bindings);

/* They borrow from both. `step` may be NULL. */
struct ow_values ow_bindings_values(const struct ow_bindings *bindings,
                                    const struct ow_operation *operation,
                                    const struct ow_step *step);
