/* Decides what becomes of each server in one file. It writes nothing. */
#pragma once

#include "doors/protect/jsonc.h"

struct ow_change {
    /* Given, and borrowed. */
    const char *file;    /* Its real path. */
    const char *program; /* How the client is to start onceward. */
    bool undoes;
    const json_t *known; /* The receipts of earlier runs. */
    json_t *names;       /* The identity of the server that has each name. It is added to. */

    /* Made, and the caller's to free. */
    struct ow_text after;
    json_t *servers;  /* {server, project, action, from, to, reason, note}, with no credential. */
    json_t *receipts; /* To write; or, after an undo, to remove. */
};

/* Adds to `names` those of the servers that are wrapped in `document`. */
void ow_change_reserve_names(const struct ow_jsonc *document, json_t *names);

void ow_change_plan(struct ow_change *change, const struct ow_jsonc *document);
