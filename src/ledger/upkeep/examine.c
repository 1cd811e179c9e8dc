/* The check of integrity: the database's own, and then that each record agrees with itself. */
#include <inttypes.h>

#include "core/relay.h"
#include "ledger/columns.h"
#include "ledger/upkeep/whole.h"

static enum ow_code damaged(const struct ow_store *store, const char *id, const char *fault,
                            struct ow_error *err)
{
    return ow_fail(err, OW_UNAVAILABLE,
                   "the ledger %s is damaged: the operation %s %s; keep a copy of it, and restore "
                   "it from a backup",
                   store->name, id, fault);
}

/* Holds find operations by these columns, so a wrong one could let a repeat through. */
static enum ow_code examine_columns(struct ow_store *store, const struct ow_operation *operation,
                                    struct ow_error *err)
{
    static const char sql[] = "SELECT 1 FROM operation WHERE serial = ?1 AND state = ?2"
                              " AND marks | 1024 = ?3 AND closed_at = ?4 AND likeness IN (?5, ?6)";
    struct ow_standing standing = ow_operation_standing(operation);
    int64_t likeness = ow_likeness(&operation->identity);
    struct ow_rows *rows = ow_sql_query(
        store, sql,
        OW_VALUES(OW_NUMBER(operation->serial), OW_NUMBER(standing.state),
                  OW_NUMBER(standing.marks | OW_MARK_AWAITED), OW_NUMBER(standing.closed_at),
                  OW_NUMBER(likeness), OW_NUMBER(ow_is_relayed(&operation->facts) ? 0 : likeness)));
    bool agrees = ow_rows_next(rows);
    if (ow_rows_end(rows, err) != OW_OK)
        return err->code;
    return agrees ? OW_OK
                  : damaged(store, operation->identity.id, "disagrees with its evidence", err);
}

static enum ow_code examine_content(struct ow_store *store, const struct ow_operation *operation,
                                    struct ow_error *err)
{
    json_t *content = NULL;
    /* The version of a relayed one is that of a request, which is not kept. */
    if (operation->facts.is_pruned || ow_is_relayed(&operation->facts))
        return OW_OK;
    if (ow_store_content(store, operation->serial, &content, err) != OW_OK)
        return err->code;
    bool agrees = content && ow_same(ow_version_of(content).text, operation->identity.version);
    json_decref(content);
    return agrees ? OW_OK
                  : damaged(store, operation->identity.id, "lacks the content of its version", err);
}

/* A serial that no operation has was only never used, unless there is evidence under it. */
static enum ow_code examine_gap(struct ow_store *store, int64_t serial, struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, "SELECT 1 FROM evidence WHERE place = ?1",
                                        OW_VALUES(OW_NUMBER(serial * OW_ENTRIES_MAX)));
    bool was_used = ow_rows_next(rows);
    enum ow_code code = ow_rows_end(rows, err);
    char *name = ow_format("number %" PRId64, serial);
    if (was_used)
        code = damaged(store, name, "is missing", err);
    free(name);
    return code;
}

static enum ow_code examine_one(struct ow_store *store, int64_t serial, size_t *count,
                                struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_load(store, serial, &operation, err) != OW_OK)
        return err->code;
    if (!operation)
        return examine_gap(store, serial, err);
    enum ow_code code = examine_columns(store, operation, err);
    if (code == OW_OK)
        code = examine_content(store, operation, err);
    ow_operation_free(operation);
    ++*count;
    return code;
}

static enum ow_code examine_stretch(struct ow_store *store, int64_t first, int64_t last,
                                    void *count, struct ow_error *err)
{
    for (int64_t serial = first; serial <= last; serial++)
        if (examine_one(store, serial, count, err) != OW_OK)
            return err->code;
    return OW_OK;
}

static enum ow_code examine_structure(struct ow_store *store, struct ow_error *err)
{
    if (ow_store_begin(store, OW_READS, err) != OW_OK)
        return err->code;
    if (store->backend->examine)
        store->backend->examine(store);
    /* The walk would not miss the newest, but their evidence tells of them. */
    int64_t newest = ow_sql_number(store, "SELECT max(place) FROM evidence") / OW_ENTRIES_MAX;
    return ow_store_conclude(store, newest ? examine_one(store, newest, &(size_t){0}, err) : OW_OK,
                             err);
}

enum ow_code ow_ledger_examine(const char *location, size_t *operations, struct ow_error *err)
{
    struct ow_store *store = NULL;
    *operations = 0;
    bool is_sound = ow_store_open_existing(location, &store, err) == OW_OK &&
                    examine_structure(store, err) == OW_OK &&
                    ow_store_walk(store, OW_READS, examine_stretch, operations, err) == OW_OK;
    ow_store_close(store);
    return is_sound ? OW_OK : err->code;
}
