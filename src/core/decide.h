/* The loop's one question: given the evidence, what is next? Every start, repeat, resume and
 * recovery asks it, and nothing is sent on any other ground. */
#pragma once

#include "base/clock.h"
#include "core/fallback.h"

/* How long after an attempt's deadline its sender has to record the verdict. */
#define OW_VERDICT_GRACE_MS (5 * OW_SECOND_MS)

/* What the rules need from outside the operation, read in the transaction that acts on them. What
 * is about a step is about ow_next_step(), and matters only while no attempt is out. */
struct ow_surroundings {
    int64_t now;
    struct ow_clock clock;
    int64_t worker;
    bool is_ledger_new; /* Or lately restored; see `first_lookup` in intent.h. */
    bool permitted;     /* The caller may still use the intent. */
    bool overtaken;     /* A newer operation has been sent on this `once` or `latest` subject. */
    bool subject_busy;  /* Another operation leaves the subject in doubt; see hold.h. */
    json_t *created;    /* The result with which this `creates` step, or item, was done before. */
    struct ow_denials denials;
    int64_t watch_until_at; /* Once no step is left: see watch.h. */
    /* For a relayed operation whose client is there to carry the send; else NULL. */
    const struct ow_route *client_route;
};

enum ow_move {
    OW_MOVE_STOP,   /* It is not open, or needs a person. */
    OW_MOVE_RECORD, /* Append `entry`, and ask again. */
    OW_MOVE_SEND,   /* Append `entry`, the attempt; once that is durable, send over `route`. */
    OW_MOVE_LOOK,   /* Run the lookup or the poll of `step`; with `entry.is_first`, its first. */
    OW_MOVE_CHECK,  /* Run the intent's final check; `entry.is_recheck` may be set. */
    OW_MOVE_WAIT,   /* Ask again at `until_at`. */
    OW_MOVE_AWAIT_VERDICT,
};

struct ow_decision {
    enum ow_move move;
    struct ow_entry entry;
    const struct ow_step *step;
    const struct ow_route *route;
    int64_t until_at;
};

/* The step that is to be applied next, or NULL if none is left. */
const struct ow_step *ow_next_step(const struct ow_facts *facts, const struct ow_intent *intent);

struct ow_decision ow_decide(const struct ow_facts *facts, const struct ow_intent *intent,
                             const struct ow_surroundings *around);

/* What is known of the process that sent an attempt. */
enum ow_sender {
    OW_SENDER_DIED,
    OW_SENDER_LIVES,
    OW_SENDER_VANISHED, /* It died, or it lost the ledger and is still sending. */
};

/* If the attempt that is out will get no verdict from its sender, gives the one to append instead:
 * `unknown`, and never a licence to repeat. `intent` may be NULL. */
bool ow_attempt_is_lost(const struct ow_facts *facts, const struct ow_intent *intent,
                        enum ow_sender sender, int64_t now, struct ow_clock clock,
                        struct ow_entry *verdict);

bool ow_needs_approval(const struct ow_facts *facts, const struct ow_intent *intent);

bool ow_approval_is_missing(const struct ow_facts *facts, const struct ow_intent *intent,
                            int64_t now);

/* What a round of checks proves: nothing unless all passed, and less if any was skipped. */
enum ow_level ow_checks_prove(enum ow_check_kind kind, const json_t *checks);
