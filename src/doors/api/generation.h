/* All that `serve` makes of one configuration. After a reload, the old generation lasts until the
 * attempts that it has out have their verdicts. */
#pragma once

#include "doors/api/router.h"

struct ow_generation {
    struct event_base *loop;
    const struct ow_config *config;
    struct ow_config *own_config; /* The same, or NULL if that is borrowed. */
    struct ow_api api;
    struct ow_site_server **sites; /* One for each destination; NULL where it serves nothing. */
    int parts_running;
    void (*stopped)(struct ow_generation *generation, void *context);
    void *context;
};

/* Free it also after a failure. Its `api.engine` is still to be opened. */
enum ow_code ow_generation_new(struct event_base *loop, const struct ow_config *config,
                               struct ow_generation **out, struct ow_error *err);

/* Once it has its engine. */
void ow_generation_start(struct ow_generation *generation, const char *program);

/* Serves the folders of its destinations, and logs what is odd about the configuration. */
void ow_generation_go_public(struct ow_generation *generation);
void ow_generation_close_sites(struct ow_generation *generation);

/* `stopped` is called from the loop, and may free it. */
void ow_generation_stop(struct ow_generation *generation,
                        void (*stopped)(struct ow_generation *generation, void *context),
                        void *context);
void ow_generation_free(struct ow_generation *generation);
