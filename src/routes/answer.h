/* What came back from an exchange, in the same form for every transport, and ways to read it.
 * These functions may run on any thread. */
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "core/intent.h"

enum ow_ending {
    OW_NOTHING_LEFT, /* Proved: no byte of the request went out. */
    OW_NO_ANSWER,
    OW_CUT_SHORT, /* There is a status, but only part of the body. */
    OW_WHOLE,
};

struct ow_answer {
    enum ow_ending ending;
    int status;
    struct ow_text headers; /* See headers.h. */
    struct ow_text body;
    struct ow_text trouble;     /* Why it is not whole. */
    struct ow_text remark;      /* What was said beside the body, such as on standard error. */
    struct ow_text overwritten; /* What else a file held before; "" if that was no text. */
    bool has_warning;           /* The remark tells of an error that followed a success. */
    bool is_denied;             /* Nothing left, because a token for it was refused. */

    /* Set by ow_answer_judge(), before any reader sees it. */
    enum ow_verdict verdict;
    const struct ow_verdict_rule *rule; /* That gave the verdict; NULL for a default. */

    struct ow_reading reading;
    const struct ow_transport_table *transport;
    const struct ow_limits *limits;
    const struct ow_secrets *secrets;
};

/* The verdict on an answer that a door has carried itself. */
struct ow_judgement {
    enum ow_verdict verdict;
    enum ow_cause cause;
    json_t *result; /* May be NULL. The caller owns these two. */
    char *detail;
};

void ow_answer_free(struct ow_answer *answer);

/* Whether it is whole, and its verdict is "yes". */
bool ow_answer_is_success(const struct ow_answer *answer);

/* The body as JSON, which the caller owns; XML is converted if the call expects it. NULL, with the
 * reason in `err`, if it cannot be read. */
json_t *ow_answer_json(const struct ow_answer *answer, struct ow_error *err);

/* A detail is one short line with no secret, which the caller frees. This one is the status, and
 * then `comment` unless that is empty. */
char *ow_answer_detail(const struct ow_answer *answer, const char *comment);

/* The detail of an answer that is no success: what went wrong, or what the other side said. */
char *ow_answer_failure(const struct ow_answer *answer);
