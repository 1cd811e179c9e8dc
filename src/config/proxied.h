/* What the configuration's `proxy` says about the paths of upstreams. */
#pragma once

#include "config/config.h"

struct ow_loader;
struct ow_setting;

/* The field of a lookup's result that has the whole item. No user's field can have this name. */
#define OW_WHOLE_ITEM "~"

struct ow_proxied_path {
    /* A relayed one. Its destination may be a glob, and its name is a pattern for requests. */
    struct ow_intent intent;
    struct ow_reading reading;
    const json_t *used_content; /* What its templates read: a list of such as ".body.id". */
    bool keeps_request;
    const struct ow_proxied_path *next;
};

/* Returns the first of a list. `setting` may be NULL. */
const struct ow_proxied_path *ow_read_proxied_paths(struct ow_loader *loader,
                                                    const struct ow_setting *setting);

/* A pattern is PATH or METHOD PATH, where a `*` stays within one segment. A `request` is METHOD
 * PATH. */
bool ow_is_request_pattern(const char *pattern);
bool ow_request_fits(const char *pattern, const char *request);

/* The first entry that fits; NULL if none does. A NULL `request` stands for any. */
const struct ow_proxied_path *ow_proxied_path(const struct ow_config *config, const char *proxy,
                                              const char *request);
