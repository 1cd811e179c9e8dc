/* One piece of evidence. Its JSON form is stored in ledgers and shown to programs. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "core/intent.h"

/* Each kind is listed with the fields that it uses, besides `at` and `about`. */
enum ow_entry_kind {
    OW_ENTRY_ACCEPTED,  /* plan, steps, items, values: `distinct_from`, detail: unused fields,
  account, barred_by, is_rerun */
    OW_ENTRY_ATTEMPT,   /* attempt, step, item, route, contract, reaches, creates, worker,
                           until_at, clock */
    OW_ENTRY_VERDICT,   /* attempt, step, route, verdict, detail, result, until_at, withheld, clock,
   cause */
    OW_ENTRY_LOOKUP,    /* attempt, step, finding, detail, values: the matches, absent_through,
                           until_at; or with is_first, also item, reaches, creates */
    OW_ENTRY_SKIPPED,   /* step, item, result, detail */
    OW_ENTRY_CHECKS,    /* values: the checks, reaches: what they prove, result: what they
                           learned, until_at, is_recheck */
    OW_ENTRY_POLLED,    /* step, job, detail, result, creates, until_at */
    OW_ENTRY_DEFERRED,  /* until_at, detail: the destination's pace puts it off; see pace.h */
    OW_ENTRY_PAUSED,    /* pause, step */
    OW_ENTRY_RESUMED,   /* by */
    OW_ENTRY_APPROVED,  /* by, plan, until_at */
    OW_ENTRY_RESOLVED,  /* by, step, verdict: applied or not_sent, detail, result */
    OW_ENTRY_CORRECTED, /* by, step, detail, result: in place of the one that a person entered */
    OW_ENTRY_RETRIED,   /* by, plan, steps */
    OW_ENTRY_RELEASED,  /* by, detail */
    OW_ENTRY_COMPLETED, /* until_at, if it is watched: see watch.h */
    OW_ENTRY_UNWATCHED, /* nothing */
    OW_ENTRY_ENDED,     /* state, by, detail */
    /* by, detail: a person has dealt with the duplicates so far */
    OW_ENTRY_ACKNOWLEDGED,
    /* Of an assistant's tool call; see hearing.h. */
    OW_ENTRY_AWAITED,   /* worker: where its client waits */
    OW_ENTRY_UNHEARD,   /* detail */
    OW_ENTRY_HEARD,     /* nothing */
    OW_ENTRY_SHOWN,     /* worker: another session than its own, which has had its outcome */
    OW_ENTRY_SET_APART, /* by: who named it in `distinct_from` */
    OW_ENTRY_RESTORED,  /* nothing; or attempt, step, item, route, reaches, creates, detail */
    OW_ENTRY_PRUNED,    /* plan, steps, reaches, by, detail, values: see pruning.c */
};

/* Why an open operation cannot go on by itself. */
enum ow_pause {
    OW_PAUSE_NONE,
    OW_PAUSE_APPROVAL,
    OW_PAUSE_DOUBT,
    OW_PAUSE_LOOKUP_DENIED,
    OW_PAUSE_REJECTION_UNCHECKED,
    OW_PAUSE_STEP_REJECTED,
    OW_PAUSE_ATTEMPTS_USED,
    OW_PAUSE_SUBJECT_BUSY,
    OW_PAUSE_PLAN_CHANGED,
    OW_PAUSE_CHECKS_FAIL,
    OW_PAUSE_FIRST_LOOKUP_FAILED,
    OW_PAUSE_JOB_FAILED,
    OW_PAUSE_JOB_UNFINISHED,
    OW_PAUSE_CLIENT, /* It is relayed and approved, and goes when its client asks again. */
};
extern const char *const ow_pause_names[];

/* Every pointer may be NULL, and is borrowed unless this is a copy. */
struct ow_entry {
    enum ow_entry_kind kind;
    int64_t at;
    /* An attempt's deadline, an approval's expiry, or the time before which a verdict says to do
     * nothing: Retry-After, or the deadline of a child that may outlive its dead parent.
     * Or the time before which checks cannot pass, or a lookup will not be answered. */
    int64_t until_at;
    size_t attempt;        /* From 1. In a lookup: how many there were when it began. */
    size_t absent_through; /* The attempts up to this one are proved not to have been applied. */
    size_t steps;          /* How many the plan has. */
    size_t items;          /* For how many a step with `each` is done. */
    size_t item;           /* Which of them, from 1; else 0. */
    int64_t worker;
    const char *step;
    const char *route;
    const char *plan;
    const char *by;
    const char *detail;
    /* For a wrapped call, see calls/hearing.h; for a function, its `origin`. A request to the proxy
     * has the word "caller", which tells it from one of format 1. */
    const char *account;
    const char *barred_by; /* The denied operation whose text it carries. It needs an approval. */
    bool is_rerun;         /* It repeats a slow call on purpose. */
    enum ow_cause cause;
    struct ow_contract contract;
    struct ow_clock clock; /* That its times were read from, where a rule measures from them. */
    bool is_first;         /* It is the step's `first_lookup`. */
    bool creates;
    bool withheld;   /* A preliminary stopped the attempt, so its write never left. */
    bool is_recheck; /* Its outcome replaces that of the checks which completed the operation. */
    enum ow_level reaches;
    enum ow_verdict verdict;
    enum ow_finding finding;
    enum ow_job_state job;
    enum ow_pause pause;
    enum ow_state state;
    json_t *result;
    json_t *values;
    /* An object of things that no rule about sending reads. The advice tells of its `change`,
     * `notes`, `remarks` and `warning`. In the first entry, `action`, `formerly` and `known` say
     * which intent it follows, and on what: see facts.h. */
    json_t *about;
};

/* Owns its strings and shares its JSON. A string that is not UTF-8 is left out. */
struct ow_entry ow_entry_copy(const struct ow_entry *entry);
void ow_entry_free(struct ow_entry *copy);

/* Of a copy, numbered `seq`: as text, or as a new object. */
void ow_text_add_entry_json(struct ow_text *text, const struct ow_entry *entry, size_t seq);
json_t *ow_entry_to_json(const struct ow_entry *entry, size_t seq);

/* `*entry` borrows from `json`. False if that is no entry that this release knows. */
bool ow_entry_from_json(const json_t *json, struct ow_entry *entry);

/* A new {kind, scope?, lifetime_ms?}. */
json_t *ow_contract_to_json(const struct ow_contract *contract);
