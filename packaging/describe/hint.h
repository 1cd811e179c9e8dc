/* What a shell can offer for a value, judged by the name that help gives to it. */
#pragma once

#include "doors/cli/command.h"

enum ow_hint_kind {
    OW_HINT_NONE,
    OW_HINT_FILE,
    OW_HINT_FILES,
    OW_HINT_FOLDER,
    OW_HINT_WORDS,
    OW_HINT_PROGRAM
};

struct ow_hint {
    enum ow_hint_kind kind;
    char name[64];
    char words[512]; /* With spaces between them. */
};

/* `value` is the name, as in FILE, STATE or applied|abandon. */
struct ow_hint ow_hint_for_value(const char *value);

/* False past the command's last operand. */
bool ow_hint_for_operand(const struct ow_command *command, size_t index, struct ow_hint *out);
