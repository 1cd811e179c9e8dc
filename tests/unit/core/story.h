/* One operation's life, as phrases with commas between them. The test fails at the first phrase
 * that the rules do not bear out.
 *
 * What the rules must decide next:
 *   sends ROUTE, looks, checks, waits DURATION, awaits, stops, skips, completes, pauses REASON,
 *   ends STATE; `persists` gives every lookup or check the last one's answer while they go on.
 *   `presumes` that a step was sent, after a restore.
 * What happens:
 *   VERDICT [ID or RETRY_AFTER], late ATTEMPT VERDICT [ID], dies, stalls, found ID..., no_match,
 *   lookup_failed, lookup_denied, pass, pass_skipping, fail, after DURATION, replanned WORDS
 * What other operations and the configuration do:
 *   forbidden, overtaken, busy, created ID, subject_denied ROUTES, last_denied ROUTES, clear
 * What people do:
 *   resume, recheck, cancel, approve, reject, retry, resolve OUTCOME, correct ID, acknowledge,
 *   release, cannot ACTION
 * What the record must show:
 *   is STATE, reached LEVEL, result ID, duplicates ID..., needs_operator yes|no, says TEXT */
#pragma once

#include "core/decide.h"
#include "core/doubt.h"
#include "core/operation.h"
#include "plan.h"

struct story {
    struct plan plan;
    struct ow_operation *operation;
    struct ow_surroundings around;
    struct ow_look look; /* The latest. */
    const char *sentence;
    const char *phrase;
    char *rest; /* Of the phrase, after its first word; may be NULL. */
};

/* A new operation "first", just accepted. It is freed with story_free(). */
struct story *story_about(const char *sentence, const char *plan, const char *subject);
void story_tell(struct story *story, const char *phrases);
void story_free(struct story *story);

struct row {
    const char *sentence;
    const char *plan; /* See plan.h. */
    const char *phrases;
};

void tell_rows(const struct row *rows, size_t count);
#define TELL(rows) tell_rows(rows, OW_COUNT(rows))
