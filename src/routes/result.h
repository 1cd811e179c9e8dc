/* The fields that are kept of an answer. A `result` maps each name to one of:
 *   POINTER                 it must be there, and not null
 *   {first_of: [POINTER]}   the first that is; one must be
 *   {optional: POINTER}     left out if it is not
 *   {header: NAME}          that header of the answer; it must be there
 *   {answer: text}          the whole body; left out if it is empty or not UTF-8
 *   {digest: [POINTER]}     SHA-256 of the list of the values in canonical JSON; left out if one
 *                           is not there. The segment `*` stands for every item of a list. */
#pragma once

#include "routes/answer.h"

bool ow_result_reads_body(const json_t *fields);

/* A new object with every field of `fields` (may be NULL) taken from `item`, and no secret. NULL,
 * with `err` filled in, if one that must be there is not. */
json_t *ow_answer_result(const struct ow_answer *answer, const json_t *item, const json_t *fields,
                         struct ow_error *err);

/* The same, from the whole answer. Its body is parsed only if a field needs that. */
json_t *ow_answer_take_result(const struct ow_answer *answer, const json_t *fields,
                              struct ow_error *err);
