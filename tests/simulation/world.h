/* One simulated history. The rules are the real ones: all of core, and all of the engine's
 * transactions. The clock, the ledger, the workers, the destination and the people are models, and
 * everything that they do follows from the seed. */
#pragma once

#include "base/text.h"
#include "config/wrapped.h"
#include "core/doubt.h"
#include "engine/transactions/requests.h"

enum {
    STEPS = 3,
    ROUTES = 3,
    PLANS = 2,
    WORKERS = 3,
    CALLERS = 2,
    SUBJECTS = 3, /* The first is the empty one. */
    VERSIONS = 2,
    DEEDS_MAX = 6,
    TASKS_MAX = 128,
    REQUESTS_MAX = 256,
};

/* The configuration. A worker reads one of the plans when it starts. */

struct plan {
    struct ow_config config;
    struct ow_destination destination;
    struct ow_wrapped_tool tool; /* With `relays`: the same step, less its route. */
    struct ow_step tool_step;
    struct ow_intent intent;
    struct ow_step steps[STEPS];
    struct ow_route routes[STEPS][ROUTES];
    struct ow_lookup lookups[STEPS];
    const char *const *route_names;
    const char *key_spelling;
    int place; /* A lookup sees only the effects made in its own plan's place. */
};

enum fault {
    FAULT_ROUTE_DOWN,
    FAULT_REQUEST_LOST,
    FAULT_ANSWER_LOST,
    FAULT_LATE_COMMIT,
    FAULT_THROTTLED,
    FAULT_REJECTED,
    FAULT_REJECTED_BUT_APPLIED,
    FAULT_DENIED,
    FAULT_LOOKUP_LAGS,
    FAULT_LOOKUP_FAILS,
    FAULT_LOOKUP_DENIED,
    FAULT_CHECK_FAILS,
    FAULT_CHECK_SKIPPED,
    FAULT_CRASH,
    FAULT_PAUSE,
    FAULT_CUT_OFF,
    FAULT_NEW_PLAN,
    FAULT_PERMISSION,
    FAULT_OPERATOR_ERRS,
    FAULT_CLOCK_JUMPS,
    FAULT_COUNT
};

/* What may come between two actions of the workers. */
enum event {
    EVENT_UPSET,
    EVENT_NEW_ID,
    EVENT_REPEAT,
    EVENT_TAKE_OVER,
    EVENT_READ,
    EVENT_APPROVE,
    EVENT_END,
    EVENT_RETRY,
    EVENT_SIGHT,
    EVENT_RESOLVE,
    EVENT_HURRY,
    EVENT_ABANDON,
    EVENT_RESET,
    EVENT_PRUNE,
    EVENT_BACKUP,
    EVENT_COUNT
};

/* What callers ask for. */
struct wish {
    size_t caller;
    size_t subject;
    size_t version;
    unsigned distinct_from; /* Bit N is deed N. */
};

/* What the referee has seen of one step of one operation. */
struct step_notes {
    int refused_by;        /* A route's index plus one, or 0 for none. */
    enum ow_verdict block; /* A refusal that nobody has lifted; else `unknown`. */
    int heard_effect;      /* From the first `applied` that was recorded, or 0. */
    bool only_natural;     /* Of its sends so far. */
    bool looked;           /* Since its last send. */
    bool lookup_denied;
    bool was_asked; /* Its first lookup has had an answer. */
    size_t sends;
    int64_t first_send_at;
    int64_t quiet_until_at;
    const char *throttler; /* Its name then. A new plan may have no such route. */
    int throttled_by;      /* As `refused_by`, if that was the last verdict. */
};

/* An operation in the ledger, with the referee's notes, which owe nothing to its facts. */
struct deed {
    struct ow_operation *operation;
    struct ow_standing stored;
    struct ow_standing standing; /* As of the last transaction that the referee has seen through. */
    size_t answered;             /* If relayed: the attempt whose answer is kept. */

    struct wish wish;
    const struct plan *plan;
    const struct plan *approved_plan;
    int64_t approved_until_at;
    int64_t completed_at;
    enum ow_state final_state;
    enum ow_level checked;
    bool has_sent;
    bool misled; /* An operator has said that an effect was not there, and it was. */
    bool released;
    bool is_restored; /* It was open in a backup that has been restored. */
    bool heard_duplicate;
    bool was_refused;          /* By a route, an approver or the configuration. */
    int64_t sent_at;           /* Its latest attempt. */
    unsigned told;             /* Bit N: a client of this tool call has been told the state N. */
    bool was_named;            /* By a later tool call that was let through. */
    int64_t reviewed_revision; /* As an approver last saw it, */
    const struct deed *reviewed_baseline; /* with the version that was published then. */
    int64_t checked_at;
    struct step_notes steps[STEPS];
};

/* A request that has left a worker. If it takes effect, the effect is the first request's. */
struct request {
    struct deed *deed;
    size_t step;
    size_t attempt;
    const struct ow_route *route;
    int place;
    struct ow_hex key;
    int64_t commit_at;
    int64_t visible_at;
    bool is_pending;
    bool is_late;     /* It was committed after its attempt had been given up. */
    bool is_disowned; /* The destination answered `rejected` all the same. */
    int effect;       /* The number of the request that made its effect, from 1, or 0. */
    bool is_released; /* An operator has released or adopted the subject since, */
    bool is_gone;     /* and in the first case, removed this effect. */
};

struct worker {
    int64_t id; /* New after each crash, and each time that it is cut off from the ledger. */
    const struct plan *plan;
    int64_t paused_until_at;
};

enum task_kind {
    TASK_WAKE,
    TASK_WRITE,
    TASK_VERDICT,
    TASK_LOOK,
    TASK_FINDING,
    TASK_CHECK,
    TASK_CLIENT, /* A tool call's client waits. */
    TASK_NOTE,   /* It has been `told`, which is still to be recorded. */
};

/* What a worker will do next for one operation. It is lost in a crash. */
struct task {
    enum task_kind kind;
    int64_t due_at;
    struct worker *worker;
    struct deed *deed;
    size_t step;
    size_t route;
    size_t attempt;
    int64_t deadline_at;
    enum ow_verdict verdict;
    int64_t retry_after_ms;
    struct request *request;
    struct ow_look look;
    bool is_first;
    bool is_recheck;
    json_t *matches;
    struct ow_told told;
};

/* What an operator saw, and may act on much later. */
struct sighting {
    struct deed *deed;
    size_t step;
    size_t attempts;
    int effect; /* Or 0. */
};

/* What histories came to, so that a run can show that it reached every corner. */
struct tally {
    uint64_t operations;
    uint64_t requests;
    uint64_t faults[FAULT_COUNT];
    uint64_t states[OW_STATE_COUNT];
};

enum { DENIALS_MAX = 2 * STEPS * ROUTES * (SUBJECTS + VERSIONS) + 1 };

struct ow_store {
    struct deed deeds[DEEDS_MAX];
    size_t deed_count;
    struct ow_restoration restoration;
    struct ow_denial denials[DENIALS_MAX];
    size_t denial_count;
    json_t *memories[SUBJECTS];
};

/* The referee's own memory of them. */
struct heard_denials {
    bool of_scope[STEPS][ROUTES][SUBJECTS + VERSIONS];
    bool lingers[STEPS][ROUTES][SUBJECTS + VERSIONS]; /* It may stand under an older name, so its
                                                         route may be asked. */
    bool last_answer[STEPS][ROUTES];
    bool is_presumed; /* Since a restore, the first route has not answered for the last step. */
};

struct backup {
    bool exists;
    struct ow_store store;
    size_t lengths[DEEDS_MAX]; /* Of the evidence, which has only grown since. */
    struct heard_denials denials;
};

struct world {
    uint64_t random;
    int64_t now;
    struct ow_clock clock;
    bool is_traced;
    bool is_calm; /* The faults have stopped. */
    const char *broken;
    struct tally *tally;

    struct plan plans[PLANS];
    const struct plan *current_plan;
    bool sees_deaths; /* Or, as with PostgreSQL, a worker that is gone may still be sending. */
    bool has_gap;     /* It was restored, and no operator has confirmed that. */
    bool relays;      /* Its operations are those of `proxy` and `wrap`. */
    bool calls;       /* They are an assistant's tool calls, of `wrap` or of `mcp`. */
    struct ow_hearing_rules rules;
    unsigned fault_percent[FAULT_COUNT];
    size_t event_weights[EVENT_COUNT];
    int64_t slack_ms; /* How late a commit can come, and how far a lookup can lag. */
    bool is_forbidden[CALLERS];
    struct ow_caller callers[CALLERS];

    struct ow_store store;
    struct worker workers[WORKERS];
    int64_t last_worker_id;
    struct sighting sighting;

    struct heard_denials denials;
    struct backup backup;

    size_t task_count;
    size_t request_count;
    struct task tasks[TASKS_MAX];
    struct request requests[REQUESTS_MAX];
};

extern const char *const step_names[];
extern const char *const route_names[];
extern const char *const new_route_names[]; /* For the same routes, in another plan. */
extern const char *const caller_names[];
extern const char *const subject_names[];
extern const char *version_names[]; /* The digests of `contents`. */
extern json_t *contents[];
extern const char *const deed_names[];
extern const char *const fault_names[];

void contents_make(void);

size_t pick(struct world *world, size_t bound);
bool chance(struct world *world, unsigned percent);
int64_t pick_ms(struct world *world, int64_t most_ms); /* From 0, and often at either end. */
bool strikes(struct world *world, enum fault fault);

/* A line of the trace. */
void note(const struct world *world, const char *format, ...) OW_PRINTF(2, 3);

/* Ends the history, unless `holds`. */
void require(struct world *world, bool holds, const struct deed *deed, const char *promise);

static inline const char *name_of(const struct deed *deed)
{
    return deed->operation->identity.id;
}
