/* The engine's measures in Prometheus's text format. */
#pragma once

#include <jansson.h>

#include "base/text.h"

#define OW_METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `measures` is the reply to ow_view_census(). */
void ow_text_add_metrics(struct ow_text *text, const json_t *measures);
