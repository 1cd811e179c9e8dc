#include "core/terms.h"

#include <stddef.h>

const char *const ow_verdict_names[] = {"unknown",  "applied", "not_sent", "throttled",
                                        "rejected", "denied",  NULL};

const char *const ow_finding_names[] = {"failed", "denied", "no_match", "found", NULL};

const char *const ow_job_state_names[] = {"unreadable", "running", "done", "failed", NULL};

const char *const ow_level_names[] = {"nothing",           "saved", "delivery_started", "confirmed",
                                      "publicly_verified", NULL};

const char *const ow_state_names[] = {
    [OW_STATE_AWAITING_APPROVAL] = "awaiting_approval",
    [OW_STATE_QUEUED] = "queued",
    [OW_STATE_IN_FLIGHT] = "in_flight",
    [OW_STATE_UNKNOWN] = "unknown",
    [OW_STATE_SAVED] = "saved",
    [OW_STATE_DELIVERY_STARTED] = "delivery_started",
    [OW_STATE_CONFIRMED] = "confirmed",
    [OW_STATE_PUBLICLY_VERIFIED] = "publicly_verified",
    [OW_STATE_FAILED] = "failed",
    [OW_STATE_DENIED] = "denied",
    [OW_STATE_CANCELLED] = "cancelled",
    [OW_STATE_SUPERSEDED] = "superseded",
    [OW_STATE_ABANDONED] = "abandoned",
    NULL,
};

const char *const ow_contract_names[] = {"none", "natural", "key", NULL};

const char *const ow_per_subject_names[] = {"many", "once", "latest", NULL};

const char *const ow_transport_names[] = {"http", "exec", "file", "git",
                                          "smtp", "imap", "mcp",  NULL};

bool ow_state_is_ended(enum ow_state state)
{
    return state >= OW_STATE_FAILED;
}

const char *const ow_cause_names[] = {"none", "doubt", "unexplained", "redirect", NULL};
