#include "base/clock.h"
#include "base/json.h"
#include "core/pruning.h"
#include "ledger/matching.h"
#include "ledger/upkeep/whole.h"

struct pruning {
    int64_t age_ms;
    size_t count;
};

/* The check of an article's next version reads the text of the one that readers have now. */
static enum ow_code is_live_article(struct ow_store *store, const struct ow_operation *operation,
                                    bool *is_live, struct ow_error *err)
{
    const struct ow_identity *identity = &operation->identity;
    const struct ow_selection verified_since = {
        .destination = identity->destination,
        .intent = identity->intent,
        .subject = identity->subject,
        .states = 1U << OW_STATE_CONFIRMED | 1U << OW_STATE_PUBLICLY_VERIFIED,
        .after_serial = operation->serial,
        .limit = 1,
    };
    struct ow_serials newer = {0};
    json_t *content = NULL;
    *is_live = false;
    if (!*identity->subject || operation->facts.released ||
        !(ow_operation_standing(operation).marks & OW_MARK_TOUCHED))
        return OW_OK;
    enum ow_code code = ow_store_content(store, operation->serial, &content, err);
    if (code == OW_OK && ow_json_text(content, "markdown")) {
        code = ow_store_select(store, &verified_since, &newer, err);
        *is_live = newer.count == 0;
    }
    free(newer.values);
    json_decref(content);
    return code;
}

static enum ow_code replace(struct ow_store *store, const struct ow_operation *operation,
                            struct ow_error *err)
{
    static const char *const erasures[] = {
        "DELETE FROM content WHERE serial = ?1",
        "DELETE FROM answer WHERE serial = ?1",
        "DELETE FROM part_use WHERE serial = ?1",
        "UPDATE operation SET entries = 0 WHERE serial = ?1",
    };
    int64_t first = operation->serial * OW_ENTRIES_MAX;
    ow_sql_run(store, "DELETE FROM evidence WHERE place >= ?1 AND place < ?2",
               OW_VALUES(OW_NUMBER(first), OW_NUMBER(first + OW_ENTRIES_MAX)), err);
    for (size_t i = 0; i < OW_COUNT(erasures); i++)
        ow_sql_run(store, erasures[i], OW_VALUES(OW_NUMBER(operation->serial)), err);
    struct ow_operation *pruned = ow_pruned(operation, ow_now());
    enum ow_code code = ow_store_append(store, pruned, err);
    ow_operation_free(pruned);
    return code;
}

static enum ow_code prune_one(struct ow_store *store, int64_t serial, struct pruning *pruning,
                              struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    bool is_needed = true;
    enum ow_code code = ow_store_load(store, serial, &operation, err);
    if (code == OW_OK && ow_may_prune(operation))
        code = is_live_article(store, operation, &is_needed, err);
    if (code == OW_OK && !is_needed) {
        code = replace(store, operation, err);
        pruning->count++;
    } else if (code == OW_OK && operation->facts.complete) { /* Checks need only the digests. */
        code = ow_sql_run(store, "DELETE FROM part_use WHERE serial = ?1",
                          OW_VALUES(OW_NUMBER(serial)), err);
    }
    ow_operation_free(operation);
    return code;
}

static enum ow_code prune_stretch(struct ow_store *store, int64_t first, int64_t last,
                                  void *context, struct ow_error *err)
{
    static const char sql[] = "SELECT serial FROM operation"
                              " WHERE serial BETWEEN ?1 AND ?2 AND closed_at BETWEEN 1 AND ?3"
                              " AND entries > 1"; /* One alone is that of an earlier pruning. */
    struct pruning *pruning = context;
    const struct ow_value values[] = {OW_NUMBER(first), OW_NUMBER(last),
                                      OW_NUMBER(ow_now() - pruning->age_ms)};
    struct ow_serials old = {0};
    enum ow_code code =
        ow_rows_serials(ow_sql_query(store, sql, values, OW_COUNT(values)), &old, err);
    for (size_t i = 0; code == OW_OK && i < old.count; i++)
        code = prune_one(store, old.values[i], pruning, err);
    free(old.values);
    return code;
}

/* A part that was given just now may be for a request that is still to come. */
static enum ow_code drop_unused_parts(struct ow_store *store, int64_t age_ms, struct ow_error *err)
{
    static const char sql[] =
        "DELETE FROM part WHERE stored_at <= ?1 AND digest NOT IN (SELECT digest FROM part_use)";
    if (ow_store_begin(store, OW_WRITES, err) != OW_OK)
        return err->code;
    return ow_store_conclude(
        store, ow_sql_run(store, sql, OW_VALUES(OW_NUMBER(ow_now() - age_ms)), err), err);
}

enum ow_code ow_ledger_prune(const char *location, int64_t age_ms, size_t *count,
                             struct ow_error *err)
{
    struct ow_store *store = NULL;
    struct pruning pruning = {.age_ms = age_ms};
    enum ow_code code = ow_store_open_existing(location, &store, err);
    if (code == OW_OK)
        code = ow_store_walk(store, OW_WRITES, prune_stretch, &pruning, err);
    if (code == OW_OK)
        code = drop_unused_parts(store, age_ms, err);
    if (code == OW_OK && store->backend->shrink) {
        store->backend->shrink(store);
        code = ow_store_outcome(store, err);
    }
    ow_store_close(store);
    *count = pruning.count;
    return code;
}
