/* Keeps out of the ledger the credentials that a wrapped tool echoes. */
#pragma once

#include "config/config.h"
#include "routes/mcp/protocol/span.h"

/* A copy to keep for a replay, with none of `secrets` or their `also`. The caller frees it. */
struct ow_text ow_echoes_hide_in_response(const struct ow_secrets *secrets,
                                          struct ow_span response);

/* In a tool's `result` fields. The environment's credentials may be ordinary words, so they stay in
 * the fields that a check reads, which `needed` names. Either object may be NULL. */
void ow_echoes_hide_in_result(const struct ow_config *config, const json_t *needed, json_t *result);
