/* The article that the demo publishes. */
#pragma once

#include "article/source/article.h"

/* Keeps its title and text alone. The demo's blog takes no files and knows no shortcodes, so the
 * former are left on another host and the latter are shown as code. OW_INVALID if `publish` would
 * refuse it even so. It forks. */
enum ow_code ow_script_adapt(struct ow_article *article, struct ow_error *err);
