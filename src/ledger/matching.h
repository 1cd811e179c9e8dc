/* A selection as SQL, for the files that find operations. A query's cost must not change with a
 * planner's guesses, and the two databases are held to an index in different ways. So each of these
 * queries is a macro of the database, D, and the compiler writes it out for both. */
#pragma once

#include "ledger/backend.h"
#include "ledger/columns.h"

/* SQLite is told the index, and fails the query if that does not fit. */
#define LITE_FROM(index) "FROM operation INDEXED BY " index " WHERE "
#define LITE_FROM_TABLE "FROM operation NOT INDEXED WHERE true"
#define LITE_RANK "serial"
#define LITE_UNSETTLED_SUBJECT "subject"

/* PostgreSQL is asked for an expression that only the one index has. Else it may read the whole
 * history by the primary key, to save itself a sort. */
#define PG_FROM(index) "FROM operation WHERE "
#define PG_FROM_TABLE "FROM operation WHERE true"
#define PG_RANK "(serial + 0)"
#define PG_UNSETTLED_SUBJECT "(subject || '')"

#define SQL_FOR(store, QUERY) ((store)->backend->is_remote ? QUERY(PG) : QUERY(LITE))

#define FROM_OPEN(D) D##_FROM("open_operation") OW_IS_OPEN
#define FROM_NEEDY(D) D##_FROM("needy_operation") OW_NEEDS_OPERATOR
#define OPEN_ONES(D) NEWEST(MATCHING(D##_RANK, FROM_OPEN(D)))

/* Every selection tests every field. They differ only in how they come by the rows to test. */
#define MATCHING(serial, source) \
    "SELECT " serial " AS serial " source " AND (?1 IS NULL OR caller = ?1)" \
    " AND (?2 IS NULL OR destination = ?2) AND (?3 IS NULL OR intent = ?3)" \
    " AND (?4 IS NULL OR subject = ?4) AND (?5 IS NULL OR version = ?5)" \
    " AND (?6 = 0 OR (?6 >> state) & 1 = 1) AND marks & ?7 = ?7" \
    " AND (marks & 9 <> 0 OR closed_at >= ?8) AND " serial " > ?9 AND " serial " < ?10"
#define NEWEST(query) query " ORDER BY serial DESC LIMIT ?12"

/* Runs a NEWEST(MATCHING(...)) and adds what it finds to `out`, which a failure empties. `key` is
 * its ?11, for `source` to use. */
enum ow_code ow_store_match(struct ow_store *store, const char *sql,
                            const struct ow_selection *selection, int64_t key,
                            struct ow_serials *out, struct ow_error *err);

/* Adds the first column of each row to `out`, which a failure empties, and ends `rows`. */
enum ow_code ow_rows_serials(struct ow_rows *rows, struct ow_serials *out, struct ow_error *err);
