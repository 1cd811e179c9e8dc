/* Asking for an article's preview. Nothing here parses Markdown. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* Of all the pictures in one page, as data: URLs. */
#define OW_PREVIEW_PICTURE_BYTES_MAX ((size_t)32 << 20)

/* Adds the bytes of a file's part, or nothing if it is not at hand. */
typedef enum ow_code ow_part_reader(void *context, const char *digest, struct ow_text *bytes,
                                    struct ow_error *err);

/* `*out` is a new {task: "preview", markdown, title?, excerpt?, cover?, pictures: {name: URL},
 * room}. `names` lists the files of `content` that may be read; with NULL, all may. */
enum ow_code ow_preview_request(json_t *content, const json_t *names, ow_part_reader *read,
                                void *context, json_t **out, struct ow_error *err);
