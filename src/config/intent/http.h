/* Reads an `http` block. */
#pragma once

#include "config/intent/call.h"

void ow_read_http(struct ow_scope *scope, const struct ow_setting *block,
                  enum ow_call_purpose purpose, struct ow_template *request);

/* Refuses what is no http or https URL, or lets a value choose the host. Returns its scheme and
 * authority, or NULL if a placeholder is part of those. */
const char *ow_check_url(struct ow_loader *loader, const struct ow_setting *setting);

/* NULL for a NULL setting. */
struct ow_template *ow_read_headers(struct ow_scope *scope, const struct ow_setting *setting);

void ow_check_header_name(struct ow_loader *loader, const struct ow_setting *header);
