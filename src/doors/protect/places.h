/* Where clients keep their servers: in which files, and where in those. */
#pragma once

#include "routes/mcp/protocol/span.h"

/* A new list of {path, client, is_users}, for the files that exist. The user's come before those of
 * the working folder. */
json_t *ow_places_find(void);

struct ow_place {
    char *project; /* NULL unless the file keeps servers by project. */
    char *name;
    struct ow_span entry;
};

/* The servers below `root`, in the order of the file. The caller frees them. */
struct ow_place *ow_places_in(struct ow_span root, size_t *count);
void ow_places_free(struct ow_place *places, size_t count);
