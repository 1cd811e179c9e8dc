#include "hint.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "article/checks/round.h"
#include "core/terms.h"

static void add_word(struct ow_hint *hint, const char *word)
{
    size_t length = strlen(hint->words);
    assert(length + strlen(word) + 1 < sizeof hint->words);
    snprintf(hint->words + length, sizeof hint->words - length, "%s%s", length ? " " : "", word);
    hint->kind = OW_HINT_WORDS;
}

static void add_words(struct ow_hint *hint, const char *const *words)
{
    for (; *words; words++)
        add_word(hint, *words);
}

struct ow_hint ow_hint_for_value(const char *value)
{
    struct ow_hint hint = {.kind = OW_HINT_NONE};
    snprintf(hint.name, sizeof hint.name, "%s", value);
    if (ow_same(value, "FILE...")) {
        hint.kind = OW_HINT_FILES;
    } else if (ow_starts_with(value, "FILE")) {
        hint.kind = OW_HINT_FILE;
    } else if (ow_same(value, "FOLDER")) {
        hint.kind = OW_HINT_FOLDER;
    } else if (ow_same(value, "COMMAND...")) {
        hint.kind = OW_HINT_PROGRAM;
    } else if (ow_same(value, "STATE")) {
        add_words(&hint, ow_state_names);
    } else if (ow_same(value, "CHECK")) {
        add_words(&hint, ow_check_names);
    } else if (ow_same(value, "COMMAND")) {
        for (const struct ow_command *command = ow_commands; command->name; command++)
            if (command->summary)
                add_word(&hint, command->name);
    } else if (islower((unsigned char)*value)) {
        add_word(&hint, value);
        for (char *bar; (bar = strchr(hint.words, '|'));)
            *bar = ' ';
    }
    return hint;
}

bool ow_hint_for_operand(const struct ow_command *command, size_t index, struct ow_hint *out)
{
    const char *rest = command->operands ? command->operands : "";
    if (ow_starts_with(rest, "-- "))
        rest += strlen("-- ");
    for (; index > 0; index--) {
        rest += strcspn(rest, " ");
        rest += strspn(rest, " ");
    }
    if (!*rest)
        return false;
    rest += *rest == '[';
    char *name = ow_format("%.*s", (int)strcspn(rest, " []"), rest);
    *out = ow_hint_for_value(name);
    free(name);
    return true;
}
