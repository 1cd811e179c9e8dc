/* Lists of known words, each ending with NULL: the names of an enum, keys, commands. And the
 * patterns that stand for many words. */
#pragma once

#include "base/text.h"

/* -1 if `word` is NULL or not in the list. */
int ow_word_index(const char *const *words, const char *word);

/* Edits between two words, where swapping neighbours counts once and letter case not at all. */
size_t ow_word_distance(const char *left, const char *right);

/* The listed word that was most likely meant, or NULL if none is close. */
const char *ow_word_nearest(const char *const *words, const char *typed);

/* Adds `did you mean "X"?`, or else `expected one of: X, Y, Z`. */
void ow_text_add_suggestion(struct ow_text *text, const char *const *words, const char *typed);

bool ow_is_glob(const char *name);

/* For a POSIX extended regular expression. One that is not valid matches nothing. */
bool ow_pattern_is_valid(const char *pattern);
bool ow_matches_whole(const char *pattern, const char *text);
