/* Every option of every command. Help lists them in this order. */
#pragma once

#include <stdbool.h>

enum ow_option {
    OW_OPTION_TO,
    OW_OPTION_ID,
    OW_OPTION_SLUG,
    OW_OPTION_URL,
    OW_OPTION_HEADER,
    OW_OPTION_TITLE,
    OW_OPTION_STATE,
    OW_OPTION_DESTINATION,
    OW_OPTION_SUBJECT,
    OW_OPTION_CONTENT,
    OW_OPTION_VERSION,
    OW_OPTION_REVISION,
    OW_OPTION_DISTINCT_FROM,
    OW_OPTION_EVIDENCE,
    OW_OPTION_SINCE,
    OW_OPTION_LIMIT,
    OW_OPTION_AFTER,
    OW_OPTION_CHANGED_AFTER,
    OW_OPTION_ATTEMPT,
    OW_OPTION_NOTE,
    OW_OPTION_RESULT,
    OW_OPTION_LISTING,
    OW_OPTION_PREVIOUS,
    OW_OPTION_IGNORE,
    OW_OPTION_SKIP,
    OW_OPTION_PUBLIC,
    OW_OPTION_CONSOLE,
    OW_OPTION_LISTEN,
    OW_OPTION_ATTACHED,
    OW_OPTION_CHECK,
    OW_OPTION_ABSENCE_IS_PROOF_AFTER,
    OW_OPTION_UPSTREAM,
    OW_OPTION_NAME,
    OW_OPTION_TIMEOUT,
    OW_OPTION_ANSWER_WITHIN,
    OW_OPTION_HOLD_WINDOW,
    OW_OPTION_REPEAT_WINDOW,
    OW_OPTION_PASS,
    OW_OPTION_GUARD,
    OW_OPTION_STRICT,
    OW_OPTION_REQUIRE_KEY,
    OW_OPTION_KEY_HEADER,
    OW_OPTION_KEY_FIELD,
    OW_OPTION_BY_CONTENT,
    OW_OPTION_METRICS,
    OW_OPTION_NOT_APPLIED,
    OW_OPTION_CREDENTIAL_HEADER,
    OW_OPTION_CREDENTIAL_COOKIE,
    OW_OPTION_SCOPE_HEADER,
    OW_OPTION_IN_PLACE,
    OW_OPTION_CONFIRM,
    OW_OPTION_EMPTY,
    OW_OPTION_OLDER_THAN,
    OW_OPTION_UNDO,
    OW_OPTION_YES,
    OW_OPTION_JUNIT,
    OW_OPTION_WAIT,
    OW_OPTION_CALLER,
    OW_OPTION_SERVER,
    OW_OPTION_CA_FILE,
    OW_OPTION_CONFIG,
    OW_OPTION_LEDGER,
    OW_OPTION_JSON,
    OW_OPTION_HELP,
    OW_OPTION_COUNT,
};

__extension__ typedef unsigned __int128 ow_option_set;
#define OW_OPTION_BIT(option) ((ow_option_set)1 << (option))

struct ow_option_row {
    const char *name;  /* With its dashes. */
    const char *value; /* As help names it; NULL if it takes none. */
    const char *help;
    bool repeats;
    bool may_be_empty;
};

extern const struct ow_option_row ow_options[OW_OPTION_COUNT];
