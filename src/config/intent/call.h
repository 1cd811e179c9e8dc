/* Reads the transport block of a route, a lookup or a read-back. A new transport is one row in the
 * table of call.c. */
#pragma once

#include "base/clock.h"
#include "config/template/compile.h"
#include "core/intent.h"

#define OW_DEFAULT_TIMEOUT_MS (30 * OW_SECOND_MS)

enum ow_call_purpose { OW_CALL_SENDS, OW_CALL_ASKS };

/* `holder` is the map that has the block, `timeout`, and no other keys than `keys`. */
struct ow_call ow_read_call(struct ow_scope *scope, const struct ow_setting *holder,
                            const char *const *keys, enum ow_call_purpose purpose);

/* The statuses that a transport's answers have; none if `highest` is 0. */
struct ow_status_range {
    int lowest;
    int highest;
};

struct ow_status_range ow_transport_statuses(enum ow_transport transport);

/* Whether its answers hold anything that a `result` could point into. */
bool ow_transport_has_body(enum ow_transport transport);

/* Compiles `field`, unless it is NULL, into the request under its own key. */
void ow_add_field(struct ow_scope *scope, struct ow_template *request,
                  const struct ow_setting *field, ow_compile *compile, enum ow_place place);

/* Sets the call's authorities and client certificate: the block's, or else the scope's. */
void ow_read_tls(const struct ow_scope *scope, const struct ow_setting *block,
                 struct ow_call *call);

/* The `text` and `former`, or else the `removes`, of a `file` or `git` block. */
void ow_read_text_or_removal(struct ow_scope *scope, const struct ow_setting *block,
                             struct ow_template *request);

/* The absolute path of a readable file, or `fallback`. */
const char *ow_read_file_name(struct ow_loader *loader, const struct ow_setting *setting,
                              const char *fallback);
