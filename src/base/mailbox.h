/* Mail addresses as people write them: `ann@example.org`, `Ann Lee <ann@example.org>` or
 * `"Lee, Ann" <ann@example.org>`; several with commas between them, or as a JSON list of these. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* A new list of {name, address, typed}. A name may be "", and `address` is `typed` with its domain
 * in ASCII. NULL unless all of `text` is one or more addresses, with no line break or other control
 * character. */
json_t *ow_mailboxes_parse(const char *text);

/* Whether `text` is how a field for addresses is left blank: empty, or an empty list. */
bool ow_names_no_mailbox(const char *text);

/* Whether it is LOCAL@DOMAIN, with nothing that would need quoting in a command or a header. */
bool ow_is_bare_address(const char *text);
