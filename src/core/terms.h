/* The words that every layer shares. Each list of names is indexed by its enum and ends with NULL;
 * the names are stored in ledgers and shown to programs, so they never change. */
#pragma once

#include <stdbool.h>

/* How one attempt ended. */
enum ow_verdict {
    OW_VERDICT_UNKNOWN,
    OW_VERDICT_APPLIED,
    OW_VERDICT_NOT_SENT,
    OW_VERDICT_THROTTLED,
    OW_VERDICT_REJECTED,
    OW_VERDICT_DENIED,
};
extern const char *const ow_verdict_names[];

/* What a relayed answer says beyond its verdict. The first two are of a tool's error. */
enum ow_cause {
    OW_CAUSE_NONE,
    OW_CAUSE_DOUBT,       /* It speaks of a time-out or the like, so the call counts as lost. */
    OW_CAUSE_UNEXPLAINED, /* It says nothing either way. The client has it, and no person is asked.
                           */
    OW_CAUSE_REDIRECT,    /* The request is to be made again, at another address. */
};
extern const char *const ow_cause_names[];

/* How one lookup ended. */
enum ow_finding {
    OW_LOOKUP_FAILED,
    OW_LOOKUP_DENIED,
    OW_LOOKUP_NO_MATCH, /* The whole answer was read. */
    OW_LOOKUP_FOUND,
};
extern const char *const ow_finding_names[];

/* What a poll says of the job that an earlier step has started. */
enum ow_job_state { OW_JOB_UNREADABLE, OW_JOB_RUNNING, OW_JOB_DONE, OW_JOB_FAILED };
extern const char *const ow_job_state_names[];

/* What is proved, weakest first. */
enum ow_level {
    OW_REACHED_NOTHING,
    OW_REACHED_SAVED,
    OW_REACHED_DELIVERY_STARTED,
    OW_REACHED_CONFIRMED,
    OW_REACHED_PUBLICLY_VERIFIED,
};
extern const char *const ow_level_names[];

enum ow_state {
    OW_STATE_AWAITING_APPROVAL,
    OW_STATE_QUEUED,
    OW_STATE_IN_FLIGHT,
    OW_STATE_UNKNOWN,
    OW_STATE_SAVED,
    OW_STATE_DELIVERY_STARTED,
    OW_STATE_CONFIRMED,
    OW_STATE_PUBLICLY_VERIFIED,
    OW_STATE_FAILED,
    OW_STATE_DENIED,
    OW_STATE_CANCELLED,
    OW_STATE_SUPERSEDED,
    OW_STATE_ABANDONED,
};
enum { OW_STATE_COUNT = OW_STATE_ABANDONED + 1 };
extern const char *const ow_state_names[];

/* Over, and not complete. */
bool ow_state_is_ended(enum ow_state state);

/* Why a route is safe to repeat. */
enum ow_contract_kind { OW_CONTRACT_NONE, OW_CONTRACT_NATURAL, OW_CONTRACT_KEY };
extern const char *const ow_contract_names[];

enum ow_per_subject { OW_PER_SUBJECT_MANY, OW_PER_SUBJECT_ONCE, OW_PER_SUBJECT_LATEST };
extern const char *const ow_per_subject_names[];

enum ow_transport {
    OW_TRANSPORT_HTTP,
    OW_TRANSPORT_EXEC,
    OW_TRANSPORT_FILE,
    OW_TRANSPORT_GIT,
    OW_TRANSPORT_SMTP,
    OW_TRANSPORT_IMAP,
    OW_TRANSPORT_MCP,
};
extern const char *const ow_transport_names[];
