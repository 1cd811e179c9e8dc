/* Operations in the order of their last change: by the stamp of that transaction, then by serial.
 * A reader misses nothing as long as no commit gets a stamp that the reader has passed.
 *
 * In SQLite one transaction writes at a time, and takes a stamp above all others. In PostgreSQL the
 * stamp is the transaction's id. Ids may commit in any order, so a reader stops short of the oldest
 * that still runs. A cursor rests only on a row, since a crash frees the ids that left no trace. */
#include "ledger/changes.h"

#include "base/clock.h"
#include "ledger/matching.h"

enum { STRETCH = 250, ROWS_PER_PAGE_MAX = 10000, STAMPS_PER_MS = 1000, FIRST_STAMPED_FORMAT = 3 };

#define IS_STAMPED(D) D##_FROM("changed_operation") OW_IS_STAMPED
#define LAST_STAMP(D) "SELECT max(changed) " IS_STAMPED(D)
#define LITE_BOUNDS "9223372036854775807, 9223372036854775807"
#define PG_BOUNDS \
    "pg_snapshot_xmin(pg_current_snapshot())::text::bigint," \
    " pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
#define ERA(D) "SELECT number, unstamped, (" LAST_STAMP(D) "), " D##_BOUNDS " FROM era"
#define LAST(D) \
    "SELECT changed, serial " IS_STAMPED(D) " AND changed < ?1" \
                                            " ORDER BY changed DESC, " D##_RANK " DESC LIMIT 1"

/* Rows that do not match are read too, so that the cursor gets past them. */
#define IS_WANTED \
    "(?1 IS NULL OR caller = ?1) AND (?2 IS NULL OR destination = ?2)" \
    " AND (?3 IS NULL OR intent = ?3) AND (?4 IS NULL OR subject = ?4)" \
    " AND (?5 = 0 OR (?5 >> state) & 1 = 1) AND (?6 IS NULL" \
    " OR substr(id, 1, length(?6)) = ?6 OR substr(subject, 1, length(?6)) = ?6)"
#define UNSTAMPED(D) \
    "SELECT 0, serial, changed = 0 AND " IS_WANTED " " D##_FROM_TABLE \
        " AND serial > ?8 AND serial <= ?9 ORDER BY serial LIMIT ?10"
#define STAMPED(D, which) \
    "SELECT changed, serial, " IS_WANTED " " IS_STAMPED(D) " AND " which " LIMIT ?10"
#define SAME_STAMP(D) STAMPED(D, "changed = ?7 AND " D##_RANK " > ?8 ORDER BY " D##_RANK)
#define LATER_STAMPS(D) STAMPED(D, "changed > ?7 AND changed < ?9 ORDER BY changed, " D##_RANK)
#define RESTAMP(D) \
    "UPDATE operation SET changed = " D##_STAMP("?1") " WHERE " OW_IS_STAMPED \
                                                      " AND changed > " D##_STAMP("?1")

/* With the time in it, no stamp is used again after a power cut has taken an unsynced note. */
int64_t ow_store_stamp(struct ow_store *store)
{
    if (store->stamp == 0)
        store->stamp =
            store->backend->is_remote
                ? 1
                : ow_later(ow_sql_number(store, LAST_STAMP(LITE)) + 1, ow_now() * STAMPS_PER_MS);
    return store->stamp;
}

enum ow_code ow_store_insert_stamped(struct ow_store *store,
                                     struct ow_value values[OW_OPERATION_COLUMNS],
                                     struct ow_error *err)
{
    values[OW_OPERATION_COLUMNS - 1] = OW_NUMBER(ow_store_stamp(store));
    /* PostgreSQL's is the column's default. */
    size_t count = store->backend->is_remote ? OW_OPERATION_COLUMNS - 1 : OW_OPERATION_COLUMNS;
    return ow_sql_insert(store, "operation", values, count, err);
}

enum ow_code ow_store_begin_era(struct ow_store *store, struct ow_error *err)
{
    /* Not the next number: the same backup may be restored twice. */
    ow_sql_run(store, "UPDATE era SET number = ?1", OW_VALUES(OW_NUMBER(ow_now())), err);
    /* A dump brings the transaction ids of another server, which may be ahead of this one. */
    return ow_sql_run(store, SQL_FOR(store, RESTAMP), OW_VALUES(OW_NUMBER(ow_store_stamp(store))),
                      err);
}

struct era {
    int64_t number;
    int64_t unstamped; /* The last serial from before there were stamps. */
    int64_t horizon;   /* Every commit with a lower stamp has been made. */
};

static enum ow_code read_era(struct ow_store *store, struct era *out, struct ow_error *err)
{
    *out = (struct era){0};
    if (store->old_format && store->old_format < FIRST_STAMPED_FORMAT)
        return ow_fail(err, OW_WRONG_STATE,
                       "the ledger %s is of an older format, which has no order of changes; allow "
                       "writing to it, and it is migrated",
                       store->name);
    struct ow_rows *rows = ow_sql_query(store, SQL_FOR(store, ERA), NULL, 0);
    bool is_foreign = false;
    if (ow_rows_next(rows)) {
        *out =
            (struct era){ow_rows_number(rows, 0), ow_rows_number(rows, 1), ow_rows_number(rows, 3)};
        is_foreign = ow_rows_number(rows, 2) >= ow_rows_number(rows, 4);
    }
    if (ow_rows_end(rows, err) != OW_OK)
        return err->code;
    if (is_foreign)
        return ow_fail(err, OW_WRONG_STATE,
                       "the ledger %s came from another server, so its changes are out of order; "
                       "stop every onceward that uses it, and run `onceward restore --in-place`",
                       store->name);
    return OW_OK;
}

enum ow_code ow_store_last_change(struct ow_store *store, struct ow_cursor *out,
                                  struct ow_error *err)
{
    struct era era;
    if (read_era(store, &era, err) != OW_OK)
        return err->code;
    *out = (struct ow_cursor){era.number, 0, era.unstamped};
    struct ow_rows *rows =
        ow_sql_query(store, SQL_FOR(store, LAST), OW_VALUES(OW_NUMBER(era.horizon)));
    if (ow_rows_next(rows))
        *out = (struct ow_cursor){era.number, ow_rows_number(rows, 0), ow_rows_number(rows, 1)};
    return ow_rows_end(rows, err);
}

struct reading {
    struct ow_store *store;
    const struct ow_selection *selection;
    const char *prefix;
    struct ow_changes *page;
    size_t rows_read;
};

/* Moves the cursor over `*count` rows. They are fewer than STRETCH if they or the page ended. */
static enum ow_code read_stretch(struct reading *it, const char *sql, int64_t bound, size_t *count,
                                 struct ow_error *err)
{
    const struct ow_selection *wanted = it->selection;
    struct ow_changes *page = it->page;
    struct ow_rows *rows = ow_sql_query(
        it->store, sql,
        OW_VALUES(OW_TEXT(wanted->caller), OW_TEXT(wanted->destination), OW_TEXT(wanted->intent),
                  OW_TEXT(wanted->subject), OW_NUMBER(wanted->states), OW_TEXT(it->prefix),
                  OW_NUMBER(page->cursor.stamp), OW_NUMBER(page->cursor.serial), OW_NUMBER(bound),
                  OW_NUMBER(STRETCH)));
    for (*count = 0; ow_rows_next(rows); ++*count) {
        bool is_wanted = ow_rows_number(rows, 2) != 0;
        page->has_more = it->rows_read++ == ROWS_PER_PAGE_MAX ||
                         (is_wanted && page->serials.count == wanted->limit);
        if (page->has_more)
            break;
        page->cursor.stamp = ow_rows_number(rows, 0);
        page->cursor.serial = ow_rows_number(rows, 1);
        if (is_wanted)
            ow_serials_add(&page->serials, page->cursor.serial);
    }
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_changed(struct ow_store *store, const struct ow_selection *selection,
                              const char *prefix, const struct ow_cursor *after,
                              struct ow_changes *out, struct ow_error *err)
{
    struct era era;
    *out = (struct ow_changes){0};
    if (read_era(store, &era, err) != OW_OK)
        return err->code;
    if (after && after->era != era.number)
        return ow_fail(err, OW_WRONG_STATE,
                       "the cursor is of another ledger, or from before a restore or a move; begin "
                       "again with `start` or `now`");
    out->cursor = after ? *after : (struct ow_cursor){.era = era.number};
    struct reading it = {store, selection, prefix, out, 0};
    /* For `>` on two columns, SQLite would step through all the rows that share the first. */
    for (size_t count = STRETCH; count == STRETCH && !out->has_more;) {
        const char *rest =
            out->cursor.stamp == 0 ? SQL_FOR(store, UNSTAMPED) : SQL_FOR(store, SAME_STAMP);
        do {
            if (read_stretch(&it, rest, era.unstamped, &count, err) != OW_OK)
                return err->code;
        } while (count == STRETCH);
        if (!out->has_more &&
            read_stretch(&it, SQL_FOR(store, LATER_STAMPS), era.horizon, &count, err) != OW_OK)
            return err->code;
    }
    return OW_OK;
}
