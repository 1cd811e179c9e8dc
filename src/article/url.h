/* Where links lead. Credentials in a URL are dropped, so that none is ever sent or shown. */
#pragma once

#include <stdbool.h>

/* `reference` as an absolute URL, which the caller frees. `base` may be NULL. What is no web
 * address, such as mailto:, comes back as it was. */
char *ow_url_resolve(const char *base, const char *reference);

enum ow_url_likeness {
    OW_SAME_ORIGIN, /* Both are http or https, with one scheme, host and port. */
    OW_SAME_PAGE,   /* All but the fragment agrees. */
    OW_SAME_ENTRY,  /* The same, but `found` may have parameters of its own. */
    OW_SAME_TARGET, /* The same again, and the fragment agrees too. */
};

/* Compares absolute URLs, however they are spelled. */
bool ow_url_like(const char *wanted, const char *found, enum ow_url_likeness likeness);
