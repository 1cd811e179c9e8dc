/* The files that operations send. */
#include "base/clock.h"
#include "ledger/database.h"

enum ow_code ow_store_has_part(struct ow_store *store, const char *digest, int64_t *size,
                               struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, "SELECT length(bytes) FROM part WHERE digest = ?1",
                                        OW_VALUES(OW_TEXT(digest)));
    *size = ow_rows_next(rows) ? ow_rows_number(rows, 0) : -1;
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_part(struct ow_store *store, const char *digest, struct ow_text *bytes,
                           struct ow_error *err)
{
    struct ow_rows *rows =
        ow_sql_query(store, "SELECT bytes FROM part WHERE digest = ?1", OW_VALUES(OW_TEXT(digest)));
    if (ow_rows_next(rows))
        ow_rows_add_bytes(rows, 0, bytes);
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_add_part(struct ow_store *store, const char *digest,
                               const struct ow_text *bytes, struct ow_error *err)
{
    static const char sql[] = "INSERT INTO part (digest, stored_at, bytes) VALUES (?1, ?2, ?3) "
                              "ON CONFLICT (digest) DO UPDATE SET stored_at = ?2";
    return ow_sql_run(store, sql, OW_VALUES(OW_TEXT(digest), OW_NUMBER(ow_now()), OW_BYTES(bytes)),
                      err);
}

enum ow_code ow_store_use_part(struct ow_store *store, int64_t serial, const char *digest,
                               struct ow_error *err)
{
    return ow_sql_run(
        store, "INSERT INTO part_use (serial, digest) VALUES (?1, ?2) ON CONFLICT DO NOTHING",
        OW_VALUES(OW_NUMBER(serial), OW_TEXT(digest)), err);
}
