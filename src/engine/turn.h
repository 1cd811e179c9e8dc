/* A turn of the loop, inside one transaction: with the news appended, ask core what is next until
 * it wants something from outside, and store what it decided. */
#pragma once

#include "engine/job.h"

/* Leaves the next move in `job->decision`, with what is needed to make it. OW_MOVE_AWAIT_VERDICT
 * also stands for "another live worker drives it". */
enum ow_code ow_turn_take(struct ow_job *job, struct ow_store *store, struct ow_error *err);

/* Makes the coming turn a recheck, if the latest one failed: a repeat must not keep bad news that
 * is no longer true. */
enum ow_code ow_turn_recheck_if_lapsed(struct ow_job *job, struct ow_store *store,
                                       struct ow_error *err);

/* Appends, in memory, the verdict `unknown` for an attempt that nobody will answer for. */
void ow_write_off_lost_attempt(struct ow_operation *operation, const struct ow_intent *intent,
                               struct ow_store *store);

/* `*out` is a new object: what the step `provides`, and over it `result`, which may be NULL. */
enum ow_code ow_turn_complete_result(struct ow_job *job, struct ow_store *store, const char *step,
                                     json_t *result, json_t **out, struct ow_error *err);
