/* A relayed operation is the client's own request, as `proxy`, `wrap`, `run` or a program carries
 * it. Its intent has one step with no routes: the ledger cannot make the request again, so the door
 * brings a route while its client is asking (`client_route` in decide.h). In all else it is an
 * operation like any other.
 *
 * Its answer is kept as it came, for repeats. */
#pragma once

#include "core/operation.h"

/* The destinations of the operations that their callers carry, and the route of both. */
#define OW_FUNCTIONS "functions"
#define OW_COMMANDS "commands"
#define OW_CARRIED_ROUTE "caller"

/* With no lookup. A configuration may copy it, and add one. */
extern const struct ow_intent ow_relayed_intent;

bool ow_is_relayed(const struct ow_facts *facts);

/* Whether its client's repeat sends it anew: nothing was applied, for a reason that may pass. */
bool ow_relay_reopens(const struct ow_facts *facts);

/* Whether a repeat may get the answer that came with this verdict. */
bool ow_relay_keeps_answer(enum ow_verdict verdict);

/* Whether the answer to the attempt numbered `answered` is still all that there is to say. */
bool ow_relay_answer_stands(const struct ow_facts *facts, size_t answered);

/* Whether its key is now free for the request that its answer asked for. */
bool ow_relay_was_redirected(const struct ow_facts *facts);

/* Whether the same request, with no key, repeats it. A refusal is not kept for such a request,
 * whose client could not ask anew. */
bool ow_relay_is_repeated_by_content(const struct ow_facts *facts);

struct ow_keyed_request {
    struct ow_identity identity;
    const char *former_caller; /* The name that a ledger of format 1 has for it; may be NULL. */
    bool is_random;            /* No other client makes up this id by chance. */
    bool callers_are_certain;
    const char *line;         /* Its method and path. */
    int64_t repeat_window_ms; /* If not 0 it has no key, and is known by its content for so long. */
    bool has_looked;          /* For the unknown request that it repeats. */
    bool asks_again;          /* While its client waits for that, or for a running one. */
    /* A function or a command, which its caller runs. Its content faces the holds on tool calls. */
    bool is_carried;
    const json_t *distinct_from; /* May be NULL. */
    const char *origin;          /* For these two, see struct ow_carried_call. */
    const json_t *aliases;
};

/* Whether the `earlier` call, which has its name and arguments, was another object's or program's.
 * It may then be another action, or a retry after a change of state. */
bool ow_relay_has_other_origin(const struct ow_keyed_request *request,
                               const struct ow_facts *earlier);

/* Whether it was the same function's under another name: their origins agree up to a dot. */
bool ow_relay_has_same_source(const struct ow_keyed_request *request,
                              const struct ow_facts *earlier);

/* Whether `other`, under the same id from another caller, may be this request from before its token
 * was refreshed, and may have had its effect. */
bool ow_relay_is_held_by(const struct ow_keyed_request *request, const struct ow_operation *other,
                         bool has_same_path);
