/* The requests for the pages of a lookup. The caller owns each. */
#pragma once

#include "routes/answer.h"

/* The rendered request, narrowed by the lookup's `since` unless `created_at` is 0. */
json_t *ow_paging_first(const struct ow_lookup *lookup, const json_t *request, int64_t created_at);

struct ow_list_page {
    const json_t *first_request;
    const json_t *request;
    const struct ow_answer *answer;
    const json_t *body;    /* Parsed. */
    size_t number;         /* From 1. */
    size_t item_count;     /* On it and on those before. */
    size_t new_item_count; /* The same, less those that came again. Only with a `total`. */
};

/* Whether the second request is for page 1. A service that counts from 0 would otherwise have a
 * page skipped, which only a `total` could show. */
bool ow_paging_rereads_first(const struct ow_paging *paging);

/* Sets `*next` to NULL after the last page. OW_INVALID if there is one that cannot be asked for. */
enum ow_code ow_paging_next(const struct ow_lookup *lookup, const struct ow_list_page *page,
                            json_t **next, struct ow_error *err);

/* The name of what shows that this page is not the list's last, whatever `paging` says; or NULL. */
const char *ow_paging_sign_of_more(const struct ow_lookup *lookup, const struct ow_list_page *page);
