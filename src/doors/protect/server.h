/* What one server's entry in a client's configuration means. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Why it cannot be wrapped, or NULL if it can. `entry` is NULL if Jansson could not read it. */
const char *ow_server_obstacle(const json_t *entry);

/* Whether its command is `onceward wrap`. */
bool ow_server_is_wrapped(const json_t *entry);

/* Of a wrapped one: the index in `args` of this word, or else of "--", or else their number. */
size_t ow_server_find(const json_t *entry, const char *word);

/* Of a wrapped one: the value of one of the options of `wrap`, borrowed; or NULL. */
const char *ow_server_option(const json_t *entry, const char *option);

/* A new list of the words of its `command`, in which Cursor allows arguments. It is empty if they
 * cannot be told. */
json_t *ow_server_command(const json_t *entry);

/* A new list that tells it from other servers: its URL, or its command and arguments. Wrapping does
 * not change it. */
json_t *ow_server_identity(const json_t *entry);

/* The variable of `env` that a header's value moves to. The caller frees it. */
char *ow_server_variable(const char *header);

/* Its program or its host, without the parts in which a credential may be. The caller frees it. */
char *ow_server_shown(const json_t *entry);
