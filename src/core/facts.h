/* What the evidence shows. The facts depend on nothing else, not even the configuration, so a
 * record reads the same in every process and every release. */
#pragma once

#include "core/entry.h"

struct ow_attempt {
    size_t step; /* An index into `steps`. */
    const char *route;
    struct ow_contract contract;
    const char *plan; /* The one under which it was sent. */
    int64_t worker;
    int64_t began_at;
    int64_t deadline_at;
    struct ow_clock began_clock;
    struct ow_clock ended_clock;
    bool is_out;  /* It has no verdict yet. */
    bool is_late; /* Its verdict came after it had been given up for lost. */
    enum ow_verdict verdict;
    enum ow_cause cause;
    const char *detail;
    int64_t ended_at;
    int64_t quiet_until_at; /* See `until_at` of a verdict. */
    bool withheld;
    bool in_doubt;
};

/* Counted afresh at each request or resume. */
struct ow_round {
    size_t sends;
    size_t looks; /* Since the last send. */
    size_t first_looks;
};

struct ow_step_facts {
    const char *name;
    size_t item; /* Of a step with `each`, from 1; else 0. */
    enum ow_level reaches;
    bool creates;
    bool applied;
    size_t applied_seq; /* The entry that showed it. */
    bool skipped;
    json_t *result;       /* May be NULL. */
    bool is_by_hand;      /* A person entered that. */
    size_t last_attempt;  /* Its number, or 0. */
    size_t applied_count; /* Attempts whose verdict is `applied`. */
    /* Rejected or denied, and not yet lifted by a resume or a retry; else 0. */
    size_t refusal;
    const char *only_route; /* The last route that refused; no other is used after it. */
    bool looked;            /* A lookup began after the last attempt ended, */
    bool looked_whole;      /* and one of those read the whole answer. */
    bool lookup_denied;     /* And none has been answered since. */
    int64_t looked_at;      /* Or the later time until which the service asked not to be asked. */
    const char *lookup_detail;
    bool was_asked_first; /* Its first lookup has had an answer, */
    bool was_there;       /* which was that the destination has the effect. */
    struct ow_round round;
    bool is_presumed_sent; /* Since the latest restore. */
    bool is_polled;        /* Its polls count as its looks. */
    enum ow_job_state job;
};

/* Whether the client of a tool call has had its outcome. */
enum ow_hearing { OW_HEARING_NO_CALL, OW_HEARING_AWAITED, OW_HEARING_UNHEARD, OW_HEARING_HEARD };

enum { OW_SHOWN_MAX = 4 };

struct ow_facts {
    size_t length; /* Of the evidence. */
    struct ow_attempt *attempts;
    size_t attempt_count;
    struct ow_step_facts *steps; /* In the order in which they first appear. */
    size_t step_count;
    json_t *duplicates; /* A list, or NULL. */
    size_t acknowledged_duplicates;

    const char *plan;
    size_t planned_steps;
    size_t item_count;           /* For a step with `each`. */
    json_t *about;               /* The entries', later ones over earlier ones; may be NULL. */
    const json_t *distinct_from; /* May be NULL. */
    const char *unused_fields;   /* Of the content; may be NULL. */
    const char *approved_plan;   /* May be NULL. */
    int64_t approved_until_at;

    json_t *checks;     /* The latest round; may be NULL. */
    int64_t checked_at; /* Or the later time at which those said that they could first pass. */
    size_t round_checks;
    enum ow_level checked_level;
    json_t *checked_result;   /* What the checks that last passed have learned; may be NULL. */
    int64_t passed_at;        /* When they ran; or 0. */
    bool has_lapsed;          /* It was completed, but its latest recheck failed. */
    size_t recoveries;        /* How often a recheck has passed after one that failed. */
    int64_t watched_until_at; /* See watch.h; or 0. */
    bool is_unwatched;

    int64_t created_at;
    int64_t updated_at;
    int64_t patient_from_at; /* The latest resume, verdict or settled step. */
    const char *deferral;    /* Why it waits, if that is the latest news; else NULL. */
    int64_t deferred_until_at;
    enum ow_pause pause;
    bool complete;
    bool ended;
    enum ow_state end_state;
    const char *end_by;
    const char *end_detail;
    int64_t closed_at;
    bool released;

    enum ow_hearing hearing;
    int64_t listener; /* The worker in which it was last awaited. */
    int64_t awaited_at;
    int64_t heard_after_ms; /* How long that client waited for what it heard. */
    int64_t
        shown_to[OW_SHOWN_MAX]; /* The latest other workers whose clients have had its outcome. */
    const char *account;        /* These three are as in the first entry. */
    const char *barred_by;
    bool is_rerun;
    bool is_set_apart;
    bool may_be_behind; /* See restoring.h. */
    bool is_pruned;     /* Its content is gone. */
};

/* False, with nothing changed, if `entry` speaks of an attempt that does not exist. */
bool ow_facts_learn(struct ow_facts *facts, const struct ow_entry *entry);
void ow_facts_free(struct ow_facts *facts);

/* These leave `updated_at` alone, or a replay would differ from the first answer. */
bool ow_is_about_hearing(enum ow_entry_kind kind);

enum ow_state ow_facts_state(const struct ow_facts *facts);
enum ow_level ow_facts_reached(const struct ow_facts *facts);
bool ow_facts_open(const struct ow_facts *facts);
bool ow_facts_uncertain(const struct ow_facts *facts); /* An attempt is out, or in doubt. */
bool ow_facts_has_new_duplicates(const struct ow_facts *facts); /* Not yet acknowledged. */

/* Of one that withdraws or renames its subject: the intent that was asked for. Else NULL. */
const char *ow_facts_action(const struct ow_facts *facts);

/* The subject from which it renames its own, or NULL. */
const char *ow_facts_formerly(const struct ow_facts *facts);
bool ow_facts_withdraw(const struct ow_facts *facts);

/* Whether an operator gave it up, and it has or may have had an effect. */
bool ow_facts_abandoned(const struct ow_facts *facts);

/* Whether it is unknown only for a tool's error that says nothing of its outcome. */
bool ow_facts_unexplained(const struct ow_facts *facts);

/* Whether it has paused for something that only a person can give. */
bool ow_facts_wait_for_person(const struct ow_facts *facts);

/* Whether all its steps are applied, by the plan that it keeps. */
bool ow_facts_all_applied(const struct ow_facts *facts);

/* Whether it only waits for `checked_at`, a date before which its check cannot pass. */
bool ow_facts_scheduled(const struct ow_facts *facts);

/* Whether the attempt numbered `attempt` has this very verdict. A commit that seemed to fail may
 * have been made after all, and its second try must add nothing. */
bool ow_facts_have_verdict(const struct ow_facts *facts, size_t attempt,
                           const struct ow_entry *verdict);

/* Each of these is NULL when there is none. */
const struct ow_step_facts *ow_facts_step(const struct ow_facts *facts, const char *name);
const struct ow_step_facts *ow_facts_open_job(const struct ow_facts *facts);
const struct ow_attempt *ow_facts_attempt_out(const struct ow_facts *facts);
const struct ow_attempt *ow_facts_first_doubt(const struct ow_facts *facts);

/* A new object: what was known of a subject that it withdraws, the results of the steps and then of
 * the checks, later ones over earlier ones. Those of a step with `each` are left out. */
json_t *ow_facts_result(const struct ow_facts *facts);
