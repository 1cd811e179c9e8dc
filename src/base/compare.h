/* The one notion of truth, of equality and of order, for conditions in templates and on answers.
 * NULL stands for a value that is absent. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* All is true but what is absent, null, false or empty. */
bool ow_json_holds(const json_t *value);

/* 12 equals "12". What is absent equals nothing. */
bool ow_json_same(const json_t *found, const json_t *wanted);

/* Whether `whole` is a list with such an item, or a text that holds it. Nothing holds an empty
 * text: an empty field would claim a stranger's item as ours. */
bool ow_json_contains(const json_t *whole, const json_t *part);

/* Sets `*order` as strcmp() would. False unless both are numbers, which may be spelled as text, or
 * both are other texts. */
bool ow_json_order(const json_t *left, const json_t *right, int *order);
