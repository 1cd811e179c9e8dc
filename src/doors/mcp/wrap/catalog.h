/* Which of the server's tools are guarded, and what the client is told of them. */
#pragma once

#include "doors/mcp/wrap/internal.h"

enum ow_treatment { OW_TOOL_UNLISTED, OW_TOOL_PASSED, OW_TOOL_GUARDED };

struct ow_catalog *ow_catalog_new(struct ow_wrapper *wrapper);
void ow_catalog_free(struct ow_catalog *catalog);

/* OW_TOOL_UNLISTED only while ow_catalog_read() could tell more. */
enum ow_treatment ow_catalog_treatment(const struct ow_catalog *catalog, const char *tool);

/* Asks the server for its list, unless that is under way, and then calls ow_calls_sort(). */
void ow_catalog_read(struct ow_catalog *catalog);

void ow_catalog_outdate(struct ow_catalog *catalog);

/* Learns from the result of a `tools/list`, and returns it with our additions. */
struct ow_text ow_catalog_extend(struct ow_catalog *catalog, struct ow_span result,
                                 bool is_first_page);

/* NULL if the tool has none. */
const json_t *ow_catalog_output_schema(const struct ow_catalog *catalog, const char *tool);

/* Adds " (a, b)", the tools that only read, if it has any. */
void ow_catalog_add_readers(const struct ow_catalog *catalog, struct ow_text *text);
