/* What the configuration's `wrap` says about the tools of wrapped servers. */
#pragma once

#include "config/config.h"

struct ow_loader;
struct ow_setting;

struct ow_wrapped_tool {
    struct ow_intent intent; /* A relayed one, whose destination and name may be globs. */
    struct ow_route route;   /* Only how its answers are read. */
    const json_t *subject;   /* The names of the arguments that make it. */
    const json_t *ignored;   /* Of those that do not count for identity. */
    json_t *asked;           /* The server's tools that its lookup and check call. */
    const struct ow_wrapped_tool *next;
};

/* Returns the first of a list. `setting` may be NULL. */
const struct ow_wrapped_tool *ow_read_wrapped_tools(struct ow_loader *loader,
                                                    const struct ow_setting *setting);

/* The most particular entry; NULL if nothing is said of it. A NULL `name` stands for any of the
 * server's tools. */
const struct ow_wrapped_tool *ow_wrapped_tool(const struct ow_config *config, const char *server,
                                              const char *name);

/* NULL if the server's list of `tools` has each that the entry names. Else the first that it lacks,
 * in a sentence that the caller frees. */
char *ow_wrapped_tool_misspelling(const struct ow_wrapped_tool *tool, const json_t *tools);

/* `tool` may be NULL. */
void ow_wrapped_tool_drop_ignored(const struct ow_wrapped_tool *tool, json_t *arguments);
