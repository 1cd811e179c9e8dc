/* What a page that came whole may still do to its reader. */
#pragma once

#include "article/fetch.h"
#include "article/page/html.h"

/* The rest of the `status` check. The fault, or NULL; the caller frees it. */
char *ow_check_readable(const struct ow_fetched *fetched, const struct ow_page *page);

bool ow_asks_not_to_be_indexed(const struct ow_fetched *fetched, const struct ow_page *page);
