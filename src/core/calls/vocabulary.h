/* The lists of core/assets/words.yaml, and the form in which words are compared. */
#pragma once

#include <jansson.h>

#include "base/text.h"

enum ow_word_list {
    OW_WORDS_DOUBT,
    OW_WORDS_DENIED,
    OW_WORDS_THROTTLED,
    OW_WORDS_REFUSED,
    OW_WORDS_STATUS,
    OW_WORDS_MAKES,
    OW_WORDS_REPEATS,
    OW_WORDS_KEYS,
    OW_WORDS_IDS,
    OW_WORDS_TIMESTAMPS,
    OW_WORDS_PROSE,
    OW_WORDS_CODE,
    OW_WORDS_NAMES,
    OW_WORDS_AMBIENT,
    OW_WORDS_PLACES,
    OW_WORD_LIST_COUNT,
};
extern const char *const ow_word_list_names[];

struct ow_vocabulary {
    json_t *lists[OW_WORD_LIST_COUNT]; /* Of folded phrases; each may be NULL. */
};

/* Its words in lower case, with one space before, between and after them: " timeout error ". So
 * strstr() finds only whole words. The caller frees it. */
char *ow_fold_words(const char *text);

/* Adds each string and number in `value`, folded, with each line between bars: " | a b | c | ". */
void ow_text_add_folded_values(struct ow_text *text, const json_t *value);

enum ow_phrase_place { OW_ANYWHERE, OW_AT_START, OW_AT_END };

/* Whether a phrase of the list stands at that place of `name`, which is not folded yet. */
bool ow_name_has(const struct ow_vocabulary *words, enum ow_word_list list, const char *name,
                 enum ow_phrase_place place);

/* What a tool's name says: OW_WORDS_MAKES, OW_WORDS_REPEATS, or else OW_WORD_LIST_COUNT. */
enum ow_word_list ow_tool_verb(const struct ow_vocabulary *words, const char *tool);

static inline bool ow_tool_makes(const struct ow_vocabulary *words, const char *tool)
{
    return ow_tool_verb(words, tool) == OW_WORDS_MAKES;
}
