/* The JSON Schema of an intent's content, gathered from what its templates use. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

json_t *ow_schema_new(void);

/* `fields` is as ".author.name", or "" for the content itself. */
void ow_schema_add_field(json_t *schema, const char *fields, bool is_required);

/* A field of the content that must be there, and be text. */
void ow_schema_add_text(json_t *schema, const char *name);

/* The optional `files` of an article. */
void ow_schema_add_files(json_t *schema);
