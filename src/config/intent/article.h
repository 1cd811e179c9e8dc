/* An intent's `article`, and what its templates say of the same. */
#pragma once

#include "config/template/compile.h"
#include "core/intent.h"

/* Call it once the steps and the check are read. NULL if the intent is for no article. */
const struct ow_article_terms *ow_read_article_terms(struct ow_scope *scope,
                                                     const struct ow_setting *setting,
                                                     const struct ow_intent *intent);
