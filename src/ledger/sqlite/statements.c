/* Prepared statements, and what their failures mean to a person. */
#include <assert.h>
#include <string.h>

#include "ledger/sqlite/connection.h"

enum { PRIMARY_CODE_MASK = 0xff };

static const struct {
    int result;
    const char *trouble;
    const char *advice;
} explanations[] = {
    {SQLITE_FULL, "is full", "free some space on its disk"},
    {SQLITE_READONLY, "is read-only", "allow writing to it and to its folder"},
    {SQLITE_CANTOPEN, "cannot be opened", "check that you may write to it and to its folder"},
    {SQLITE_CORRUPT, "is damaged", "keep a copy of it, and restore it from a backup"},
    {SQLITE_IOERR, "cannot be read or written", "check whether its disk is full or failing"},
    {SQLITE_BUSY, "is locked by another process", "close what has it open, or try again"},
    {0, "cannot be used", "if it was edited, restore it from a backup"},
};

void ow_sqlite_spoil_with(struct ow_store *store, int result, const char *cause)
{
    if (ow_store_is_spoiled(store))
        return;
    bool is_damaged = result == SQLITE_NOTADB || (result & PRIMARY_CODE_MASK) == SQLITE_CORRUPT;
    if (is_damaged && ow_sqlite_of(store)->only_reads) {
        ow_fail(&store->failure, OW_INVALID,
                "%s is not a ledger, or is damaged (%s); name another backup", store->name, cause);
        return;
    }
    if (result == SQLITE_NOTADB) {
        ow_fail(&store->failure, OW_INVALID,
                "%s is not a ledger, or is damaged; give the ledger another path, or restore it "
                "from a backup",
                store->name);
        return;
    }
    size_t i = 0;
    while (explanations[i].result && explanations[i].result != (result & PRIMARY_CODE_MASK))
        i++;
    ow_fail(&store->failure, OW_UNAVAILABLE, "the ledger %s %s (%s); %s", store->name,
            explanations[i].trouble, cause, explanations[i].advice);
}

void ow_sqlite_spoil(struct ow_store *store)
{
    struct ow_sqlite *sqlite = ow_sqlite_of(store);
    int result = sqlite3_errcode(sqlite->database);
    int number = result == SQLITE_CANTOPEN ? sqlite3_system_errno(sqlite->database) : 0;
    if (sqlite3_extended_errcode(sqlite->database) == SQLITE_IOERR_FSYNC)
        sqlite->trusts_log = false;
    ow_sqlite_spoil_with(store, result,
                         number ? strerror(number) : sqlite3_errmsg(sqlite->database));
}

void ow_sqlite_script(struct ow_store *store, const char *sql)
{
    if (!ow_store_is_spoiled(store) &&
        sqlite3_exec(ow_sqlite_of(store)->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        ow_sqlite_spoil(store);
}

static int bind_value(sqlite3_stmt *statement, int position, const struct ow_value *value)
{
    if (value->bytes)
        return sqlite3_bind_blob64(statement, position, ow_text_string(value->bytes),
                                   value->bytes->length, SQLITE_STATIC);
    return value->is_text ? sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC)
                          : sqlite3_bind_int64(statement, position, value->number);
}

static int prepare(struct ow_rows *rows, enum ow_statement_kind kind, size_t count)
{
    char *list = ow_sql_placeholders(count);
    char *insert = ow_format("INSERT INTO %s VALUES (%s)", rows->sql, list);
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v3(ow_sqlite_of(rows->store)->database,
                                    kind == OW_SQL_INSERT ? insert : rows->sql, -1,
                                    SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    rows->statement = statement;
    free(insert);
    free(list);
    return result;
}

void ow_sqlite_start(struct ow_rows *rows, enum ow_statement_kind kind,
                     const struct ow_value *values, size_t count)
{
    struct ow_sqlite *sqlite = ow_sqlite_of(rows->store);
    int result = rows->statement ? SQLITE_OK : prepare(rows, kind, count);
    sqlite3_stmt *statement = rows->statement;
    for (size_t i = 0; result == SQLITE_OK && i < count; i++)
        result = bind_value(statement, (int)i + 1, &values[i]);
    if (result != SQLITE_OK) {
        ow_sqlite_spoil(rows->store);
        return;
    }
    /* Work that writes must be queued with OW_WRITES. */
    assert(sqlite->has_lock || sqlite3_stmt_readonly(statement));
    if (kind != OW_SQL_QUERY)
        ow_sqlite_next(rows);
    if (kind == OW_SQL_WRITE_ONE && sqlite3_changes64(sqlite->database) != 1 &&
        !ow_store_is_spoiled(rows->store))
        ow_fail(&rows->store->failure, OW_UNAVAILABLE,
                "a record in the ledger has changed meanwhile; ask again");
}

bool ow_sqlite_next(struct ow_rows *rows)
{
    int result = sqlite3_step(rows->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        ow_sqlite_spoil(rows->store);
    return result == SQLITE_ROW;
}

int64_t ow_sqlite_number(struct ow_rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

const char *ow_sqlite_text(struct ow_rows *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    if (!text && sqlite3_errcode(ow_sqlite_of(rows->store)->database) == SQLITE_NOMEM)
        ow_must(NULL);
    return text ? text : "";
}

void ow_sqlite_add_bytes(struct ow_rows *rows, int column, struct ow_text *out)
{
    const char *bytes = sqlite3_column_blob(rows->statement, column);
    size_t length = (size_t)sqlite3_column_bytes(rows->statement, column);
    ow_text_add_bytes(out, length > 0 ? ow_must((char *)bytes) : "", length);
}

void ow_sqlite_reset(struct ow_rows *rows)
{
    sqlite3_reset(rows->statement);
}
