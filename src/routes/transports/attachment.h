/* The files that go with a send. A request may hold a caller's words, so it cannot name a path. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* The path of the attachment `file` in `folder`, which may be NULL. The caller frees `*out`. */
enum ow_code ow_attachment_find(const char *folder, const json_t *file, char **out,
                                struct ow_error *err);

/* Makes a new list of {name, path} from one of {name, file}, which may be NULL. Each name is a path
 * that stays within the folder that it is put in, and is not hidden. */
enum ow_code ow_attachments_find(const char *folder, const json_t *files, json_t **out,
                                 struct ow_error *err);
