/* Finds the files that an article shows, on its writer's machine. It takes only media, and only
 * from the article's repository; with none, from under the current folder or the article's own. */
#pragma once

#include <jansson.h>

#include "article/source/source.h"
#include "base/text.h"

/* Each is an object, and the caller owns both. */
struct ow_attachments {
    json_t *files; /* See article/files.h. */
    json_t *parts; /* Each part's digest to its {path, offset}. */
};

/* The real path of the article's repository, or NULL. The caller frees it. */
char *ow_repository_of(const char *real_folder);

/* `folder` is the real one of the article at `path`. A file that is found nowhere is left out,
 * since the destination may serve it. It may fork. Free `out` either way. */
enum ow_code ow_attachments_collect(const char *path, const char *folder,
                                    const struct ow_source *source, struct ow_attachments *out,
                                    struct ow_error *err);

/* Reads one of `parts` again. */
enum ow_code ow_attachment_read_part(const json_t *parts, const char *digest, struct ow_text *bytes,
                                     struct ow_error *err);
