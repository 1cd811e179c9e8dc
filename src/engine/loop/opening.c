#include "engine/loop/opening.h"

#include "base/file.h"
#include "config/guard_ledger.h"
#include "config/locate.h"
#include "config/witness.h"
#include "engine/transactions/restoration.h"
#include "engine/transactions/target.h"

enum ow_code ow_engine_take_stock(struct ow_store *store, void *context, struct ow_error *err)
{
    struct ow_engine *engine = context;
    const struct ow_config *config = engine->config;
    for (size_t i = 0; i < config->destination_count; i++)
        if (ow_target_check(store, &config->destinations[i], err) != OW_OK)
            return err->code;
    return ow_ledger_age_read(store, ow_now(), &engine->blank.age, err);
}

static enum ow_code open_scratch(struct ow_engine *engine, struct ow_error *err)
{
    if (ow_folder_make_temporary(&engine->scratch, err) != OW_OK)
        return err->code;
    char *path = ow_path_from(engine->scratch, "empty.db");
    enum ow_code code = ow_ledger_open(engine->loop, path, OW_OPEN_OR_MAKE, &engine->ledger, err);
    free(path);
    return code;
}

struct question {
    struct ow_guarded guarded;
    bool is_known;
};

static enum ow_code ask(struct ow_store *store, void *context, struct ow_error *err)
{
    struct question *question = context;
    const struct ow_selection any = {.destination = question->guarded.destination, .limit = 1};
    struct ow_operation *operation = NULL;
    struct ow_serials found = {0};
    enum ow_code code = question->guarded.id ? ow_store_find(store, OW_LOCAL_CALLER,
                                                             question->guarded.id, &operation, err)
                                             : ow_store_browse(store, &any, &found, err);
    question->is_known = operation || found.count > 0;
    ow_operation_free(operation);
    free(found.values);
    return code;
}

/* A ledger that is missing knows nothing. One that cannot be read gives `if_unreadable`. */
static bool knows(struct event_base *loop, const char *location, struct ow_guarded guarded,
                  bool if_unreadable)
{
    struct question question = {guarded, false};
    struct ow_ledger *ledger = NULL;
    struct ow_error err;
    enum ow_code code = ow_ledger_open(loop, location, OW_OPEN_TO_READ, &ledger, &err);
    if (code == OW_OK)
        code = ow_ledger_run_now(ledger, OW_READS, ask, &question, &err);
    ow_ledger_close(ledger);
    return code == OW_OK ? question.is_known : code != OW_NOT_FOUND && if_unreadable;
}

/* In a ledger that nobody asked for, each old key is free. If it knows the guard too, these are two
 * projects whose guards share a name. */
static enum ow_code refuse_leaving(struct ow_engine *engine, const char *left,
                                   struct ow_guarded guarded, struct ow_error *err)
{
    const struct ow_config *config = engine->config;
    bool may_state_it = config->path && ow_same(config->path, config->ledger_chosen_by);
    /* The password of a database is not remembered, so that cannot be asked for an id. */
    if (ow_is_url(left))
        guarded.id = NULL;
    if (!guarded.destination || (!may_state_it && !guarded.id) ||
        (!ow_is_url(left) && !knows(engine->loop, left, guarded, true)) ||
        knows(engine->loop, config->ledger, guarded, false))
        return OW_OK;
    ow_fail(err, OW_INVALID,
            "the record of %s is in another ledger, so what was sent could be sent again",
            guarded.id ? guarded.id : guarded.destination);
    if (!may_state_it)
        return ow_fail(err, OW_INVALID,
                       "%s. To keep it, give `--ledger %s`; to start afresh, `--ledger %s`",
                       err->message, left, config->ledger_name);
    return ow_fail(err, OW_INVALID,
                   "%s: %s. To keep it, add the line `ledger: %s`; to start afresh, `ledger: %s`",
                   config->path, err->message, left, OW_DEFAULT_LEDGER);
}

enum ow_code ow_engine_open_ledger(struct ow_engine *engine,
                                   const struct ow_engine_options *options, struct ow_error *err)
{
    const struct ow_config *config = engine->config;
    for (size_t i = 0; i < json_array_size(config->ledgers_left); i++)
        if (refuse_leaving(engine, json_string_value(json_array_get(config->ledgers_left, i)),
                           options->guarded, err) != OW_OK)
            return err->code;
    /* To a ledger that was made anew, every old id would be new. */
    bool was_in_use = ow_witness_has_seen(config);
    unsigned opening = (was_in_use || options->is_dry ? OW_OPEN_EXISTING : OW_OPEN_OR_MAKE) |
                       (options->only_reads || options->is_dry ? OW_OPEN_TO_READ : 0);
    enum ow_code code = ow_ledger_open(engine->loop, config->ledger, opening, &engine->ledger, err);
    if (code == OW_NOT_FOUND && options->is_dry && !was_in_use)
        code = open_scratch(engine, err);
    if (code == OW_OK)
        code = ow_ledger_run_now(engine->ledger, OW_READS, ow_engine_take_stock, engine, err);
    if (code == OW_NOT_FOUND || (code == OW_OK && was_in_use && engine->blank.age.is_empty))
        return ow_fail(
            err, OW_UNAVAILABLE,
            "the ledger %s had operations, and is now missing or empty. A new one would send them "
            "again, so none was made. Put it back, or fill it from a backup with `onceward restore "
            "FILE`, or start afresh on purpose with `onceward restore --empty`",
            config->ledger_name);
    if (code != OW_OK)
        return code;
    if (!engine->blank.age.is_empty)
        ow_witness_note(config);
    ow_guard_note_ledger(config);
    if (config->is_temporary)
        engine->blank.age.is_new_until_at = 0;
    return OW_OK;
}
