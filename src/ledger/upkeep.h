/* Keeping a ledger. Each call opens what it needs and blocks. `location` is a path or a URL. */
#pragma once

#include "ledger/ledger.h"

struct ow_inventory {
    size_t operations;
    size_t open;
    int64_t last_accepted_at; /* 0 if there is no operation. */
};

/* For a command to which a new, empty ledger would be a wrong answer. */
enum ow_code ow_ledger_check_exists(const char *location, struct ow_error *err);

/* Copies the ledger, as it is at one moment, to a new file. Others may go on writing. */
enum ow_code ow_ledger_back_up(const char *location, const char *path, struct ow_inventory *out,
                               struct ow_error *err);

/* Where a restore finds the intent of an operation, or NULL. */
struct ow_intents {
    const struct ow_intent *(*of)(const void *context, const struct ow_operation *operation);
    const void *context;
};

/* Fills an empty ledger from the file, and puts what is open in doubt (core/restoring.h). With NULL
 * for `path`, the ledger was restored by other means, and only the doubt is added. */
enum ow_code ow_ledger_restore(const char *location, const char *path,
                               const struct ow_intents *intents, struct ow_inventory *out,
                               struct ow_error *err);

/* For one that was lost, with no backup. It refuses a ledger that holds anything. */
enum ow_code ow_ledger_make_empty(const char *location, struct ow_error *err);

/* Runs `work` in one transaction that writes. */
enum ow_code ow_ledger_change(const char *location, ow_ledger_work *work, void *context,
                              struct ow_error *err);

/* Fills an empty ledger from the one in the file, which from then on refuses to be used. */
enum ow_code ow_ledger_move(const char *location, const char *path, struct ow_inventory *out,
                            struct ow_error *err);

/* Prunes (core/pruning.h) what was closed more than `age_ms` ago. Others may go on writing. */
enum ow_code ow_ledger_prune(const char *location, int64_t age_ms, size_t *count,
                             struct ow_error *err);

/* Reads the whole ledger, and fails with the first damage that it finds. */
enum ow_code ow_ledger_examine(const char *location, size_t *operations, struct ow_error *err);
