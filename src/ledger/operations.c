/* Reading and writing one operation. */
#include <stdatomic.h>

#include "base/json_write.h"
#include "ledger/changes.h"
#include "ledger/matching.h"

#define SELECT_OPERATION \
    "SELECT caller, id, destination, intent, subject, version, serial, entries, driver, " \
    "lease_end_at FROM operation "

/* The values of state, marks, entries, closed_at, driver and lease_end_at. */
#define CHANGING_COLUMNS(operation, standing) \
    OW_NUMBER((standing).state), OW_NUMBER((standing).marks), \
        OW_NUMBER((operation)->facts.length), OW_NUMBER((standing).closed_at), \
        OW_NUMBER((standing).marks &OW_MARK_AWAITED ? (operation)->facts.listener \
                                                    : (operation)->driver), \
        OW_NUMBER((operation)->lease_end_at)

#define APPEND(more) \
    "UPDATE operation SET state = ?1, marks = ?2, entries = ?3, closed_at = ?4, driver = ?5, " \
    "lease_end_at = ?6" more " WHERE serial = ?7 AND entries = ?8"
#define STAMPED_APPEND(D) APPEND(", changed = " D##_STAMP("?9"))

static struct ow_operation *operation_from(struct ow_rows *row)
{
    struct ow_operation *operation = ow_operation_new(&(struct ow_identity){
        .caller = ow_rows_text(row, 0),
        .id = ow_rows_text(row, 1),
        .destination = ow_rows_text(row, 2),
        .intent = ow_rows_text(row, 3),
        .subject = ow_rows_text(row, 4),
        .version = ow_rows_text(row, 5),
    });
    operation->serial = ow_rows_number(row, 6);
    operation->stored_length = (size_t)ow_rows_number(row, 7);
    operation->driver = ow_rows_number(row, 8);
    operation->lease_end_at = ow_rows_number(row, 9);
    return operation;
}

/* Unless this transaction is alone, another may have added more since the operation was read. */
static struct ow_rows *evidence_from(struct ow_store *store, const struct ow_operation *operation,
                                     size_t index)
{
    int64_t first = operation->serial * OW_ENTRIES_MAX;
    int64_t length = store->has_company ? (int64_t)operation->stored_length : OW_ENTRIES_MAX;
    return ow_sql_query(
        store, "SELECT entry FROM evidence WHERE place >= ?1 AND place < ?2 ORDER BY place",
        OW_VALUES(OW_NUMBER(first + (int64_t)index), OW_NUMBER(first + length)));
}

/* Gives an operation with no evidence that of its spare. Evidence only grows, unless it is pruned
 * or restored, and then the spare's last entry is no longer in its place. */
static void reuse_evidence(struct ow_store *store, struct ow_operation *operation)
{
    struct ow_operation *spare =
        atomic_exchange(&store->spares[operation->serial % OW_SPARES], NULL);
    if (spare && spare->serial == operation->serial &&
        spare->facts.length <= operation->stored_length) {
        struct ow_text last = {0};
        size_t length = spare->facts.length;
        ow_text_add_entry_json(&last, &spare->evidence[length - 1], length);
        struct ow_rows *rows = evidence_from(store, operation, length - 1);
        if (ow_rows_next(rows) && ow_same(ow_rows_text(rows, 0), last.bytes)) {
            operation->evidence = spare->evidence;
            operation->facts = spare->facts;
            spare->evidence = NULL;
            spare->facts = (struct ow_facts){0};
        }
        ow_rows_end(rows, &(struct ow_error){0}); /* A failure shows at the next query. */
        ow_text_free(&last);
    }
    ow_operation_free(spare);
}

static enum ow_code read_evidence(struct ow_store *store, struct ow_operation *operation,
                                  struct ow_error *err)
{
    reuse_evidence(store, operation);
    struct ow_rows *rows = evidence_from(store, operation, operation->facts.length);
    enum ow_code code = OW_OK;
    while (code == OW_OK && ow_rows_next(rows)) {
        json_t *entry = NULL;
        code = ow_rows_json(rows, 0, &entry, err);
        if (code == OW_OK)
            code = ow_operation_restore(operation, entry, err);
        json_decref(entry);
    }
    if (ow_rows_end(rows, err) != OW_OK || code != OW_OK)
        return err->code;
    /* A lost attempt would look like leave to send again. */
    if (operation->facts.length != operation->stored_length)
        return ow_fail(err, OW_UNAVAILABLE,
                       "the evidence of %s is damaged; restore the ledger from a backup",
                       operation->identity.id);
    return OW_OK;
}

static enum ow_code read_operation(struct ow_store *store, struct ow_rows *rows,
                                   struct ow_operation **out, struct ow_error *err)
{
    *out = ow_rows_next(rows) ? operation_from(rows) : NULL;
    if (ow_rows_end(rows, err) == OW_OK && (!*out || read_evidence(store, *out, err) == OW_OK))
        return OW_OK;
    ow_operation_free(*out);
    *out = NULL;
    return err->code;
}

enum ow_code ow_store_find(struct ow_store *store, const char *caller, const char *id,
                           struct ow_operation **out, struct ow_error *err)
{
    *out = NULL;
    if (ow_prefetched_new(store, id))
        return OW_OK;
    struct ow_rows *rows = ow_sql_query(store, SELECT_OPERATION "WHERE id = ?1 AND caller = ?2",
                                        OW_VALUES(OW_TEXT(id), OW_TEXT(caller)));
    return read_operation(store, rows, out, err);
}

enum ow_code ow_store_load(struct ow_store *store, int64_t serial, struct ow_operation **out,
                           struct ow_error *err)
{
    struct ow_rows *rows =
        ow_sql_query(store, SELECT_OPERATION "WHERE serial = ?1", OW_VALUES(OW_NUMBER(serial)));
    return read_operation(store, rows, out, err);
}

enum ow_code ow_store_oldest(struct ow_store *store, struct ow_operation **out,
                             struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, SELECT_OPERATION "ORDER BY serial LIMIT 1", NULL, 0);
    return read_operation(store, rows, out, err);
}

static enum ow_code check_current(struct ow_store *store, struct ow_operation *operation,
                                  bool *is_current, struct ow_error *err)
{
    struct ow_rows *rows =
        ow_sql_query(store, "SELECT entries, driver, lease_end_at FROM operation WHERE serial = ?1",
                     OW_VALUES(OW_NUMBER(operation->serial)));
    *is_current = ow_rows_next(rows) && (size_t)ow_rows_number(rows, 0) == operation->stored_length;
    if (*is_current) {
        operation->driver = ow_rows_number(rows, 1);
        operation->lease_end_at = ow_rows_number(rows, 2);
    }
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_refresh(struct ow_store *store, int64_t serial,
                              struct ow_operation **operation, struct ow_error *err)
{
    bool is_stored = *operation && (*operation)->facts.length == (*operation)->stored_length;
    bool is_current = is_stored && ow_prefetched_current(store, *operation);
    if (is_stored && !is_current && check_current(store, *operation, &is_current, err) != OW_OK)
        return err->code;
    if (is_current)
        return OW_OK;
    ow_operation_free(*operation);
    return ow_store_load(store, serial, operation, err);
}

enum ow_code ow_store_namesakes(struct ow_store *store, const struct ow_identity *identity,
                                bool wants_all, struct ow_namesakes *out, struct ow_error *err)
{
    static const char sql[] =
        "SELECT operation.serial, caller, is_final, body FROM operation LEFT JOIN answer "
        "ON answer.serial = operation.serial AND is_final = 1 AND caller = ?2 AND version = ?3 "
        "AND destination = ?4 AND intent = ?5 AND subject = ?6 "
        "WHERE id = ?1 AND (caller = ?2 OR version = ?3 OR marks & 8 <> 0 OR ?7 <> 0)";
    *out = (struct ow_namesakes){0};
    if (ow_prefetched_new(store, identity->id))
        return OW_OK;
    struct ow_rows *rows = ow_sql_query(
        store, sql,
        OW_VALUES(OW_TEXT(identity->id), OW_TEXT(identity->caller), OW_TEXT(identity->version),
                  OW_TEXT(identity->destination), OW_TEXT(identity->intent),
                  OW_TEXT(identity->subject), OW_NUMBER(wants_all)));
    while (ow_rows_next(rows)) {
        if (ow_same(ow_rows_text(rows, 1), identity->caller)) {
            out->own = ow_rows_number(rows, 0);
            if (ow_rows_number(rows, 2))
                ow_rows_add_bytes(rows, 3, &out->final_answer);
        } else {
            ow_serials_add(&out->others, ow_rows_number(rows, 0));
        }
    }
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_content(struct ow_store *store, int64_t serial, json_t **out,
                              struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, "SELECT body FROM content WHERE serial = ?1",
                                        OW_VALUES(OW_NUMBER(serial)));
    return ow_rows_only_json(rows, out, err);
}

static enum ow_code write_content(struct ow_store *store, int64_t serial, const json_t *content,
                                  struct ow_error *err)
{
    char *text = ow_json_write(content);
    enum ow_code code =
        ow_sql_insert(store, "content", OW_VALUES(OW_NUMBER(serial), OW_TEXT(text)), err);
    free(text);
    return code;
}

static enum ow_code write_new_evidence(struct ow_store *store, struct ow_operation *operation,
                                       struct ow_error *err)
{
    ow_prefetch_forget(store, operation);
    struct ow_text text = {0};
    enum ow_code code = OW_OK;
    for (size_t i = operation->stored_length; code == OW_OK && i < operation->facts.length; i++) {
        int64_t place = operation->serial * OW_ENTRIES_MAX + (int64_t)i;
        text.length = 0;
        ow_text_add_entry_json(&text, &operation->evidence[i], i + 1);
        code =
            ow_sql_insert(store, "evidence", OW_VALUES(OW_NUMBER(place), OW_TEXT(text.bytes)), err);
    }
    ow_text_free(&text);
    if (code == OW_OK)
        operation->stored_length = operation->facts.length;
    return code;
}

enum ow_code ow_store_insert(struct ow_store *store, struct ow_operation *operation,
                             const json_t *content, struct ow_error *err)
{
    const struct ow_identity *identity = &operation->identity;
    struct ow_standing standing = ow_operation_standing(operation);
    operation->serial = store->backend->next_serial(store);
    operation->stored_length = 0;
    struct ow_value values[OW_OPERATION_COLUMNS] = {
        OW_NUMBER(operation->serial),
        CHANGING_COLUMNS(operation, standing),
        OW_NUMBER(operation->is_sought_by_id_alone ? 0 : ow_likeness(identity)),
        OW_TEXT(identity->caller),
        OW_TEXT(identity->id),
        OW_TEXT(identity->destination),
        OW_TEXT(identity->intent),
        OW_TEXT(identity->subject),
        OW_TEXT(identity->version),
    };
    if (ow_store_insert_stamped(store, values, err) != OW_OK ||
        write_content(store, operation->serial, content, err) != OW_OK)
        return err->code;
    return write_new_evidence(store, operation, err);
}

enum ow_code ow_store_append(struct ow_store *store, struct ow_operation *operation,
                             struct ow_error *err)
{
    bool is_change = ow_operation_has_changed(operation);
    const char *sql = is_change ? SQL_FOR(store, STAMPED_APPEND) : APPEND("");
    struct ow_standing standing = ow_operation_standing(operation);
    const struct ow_value values[] = {
        CHANGING_COLUMNS(operation, standing),
        OW_NUMBER(operation->serial),
        OW_NUMBER(operation->stored_length),
        OW_NUMBER(is_change ? ow_store_stamp(store) : 0),
    };
    size_t count = is_change ? OW_COUNT(values) : OW_COUNT(values) - 1;
    if (ow_sql_change_one(store, "operation", sql, values, count, err) != OW_OK)
        return err->code;
    return write_new_evidence(store, operation, err);
}
