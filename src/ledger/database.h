/* What the rest of this layer needs of a database: a connection, transactions and statements. It is
 * private to the layer, and one thread uses it. The two databases are in sqlite/ and postgres/.
 *
 * Most statements mean the same to both. The schemas are written twice, and so is a query that
 * names its index (matching.h). In PostgreSQL a condition must be a truth value, not a number, and
 * each query costs a round trip, while writes cost none. */
#pragma once

#include "ledger/ledger.h"

enum ow_code ow_store_open(const char *location, unsigned opening, struct ow_store **out,
                           struct ow_error *err);
void ow_store_close(struct ow_store *store); /* Accepts NULL. */

/* A transaction is begun and then ended. The first failure spoils it: later statements do nothing
 * but report that failure, and its end undoes everything. */

enum ow_code ow_store_begin(struct ow_store *store, enum ow_access access, struct ow_error *err);
enum ow_code ow_store_end(struct ow_store *store, struct ow_error *err);
void ow_store_spoil(struct ow_store *store, const struct ow_error *cause);
bool ow_store_is_spoiled(const struct ow_store *store);

/* The work that is to share a transaction. */
enum { OW_GROUP_MAX = 256 };
struct ow_group {
    size_t count;
    struct ow_hint hints[OW_GROUP_MAX];
    bool is_blocked[OW_GROUP_MAX]; /* Set for work that lacks a lock, and must not run. */
};

/* Only a store that wants them is given hints. `group` may be NULL. */
bool ow_store_wants_hints(const struct ow_store *store);
enum ow_code ow_store_begin_for(struct ow_store *store, enum ow_access access,
                                struct ow_group *group, struct ow_error *err);

/* How many statements that write this connection was given. */
int64_t ow_store_writes(const struct ow_store *store);

/* How many rows they changed, whether or not that was committed. It waits for their outcome. */
int64_t ow_store_changes(struct ow_store *store);

/* The value of a parameter. It is SQL's NULL if it is a text and `text` is NULL. */
struct ow_value {
    bool is_text;
    const char *text;
    const struct ow_text *bytes; /* If it is not NULL, the value is a blob. */
    int64_t number;
};

#define OW_TEXT(value) ((struct ow_value){.is_text = true, .text = (value)})
#define OW_BYTES(value) ((struct ow_value){.bytes = (value)})
#define OW_NUMBER(value) ((struct ow_value){.number = (int64_t)(value)})

/* The two last arguments of ow_sql_query(). */
#define OW_VALUES(...) \
    (const struct ow_value[]){__VA_ARGS__}, OW_COUNT(((const struct ow_value[]){__VA_ARGS__}))

struct ow_rows;

/* Starts a query, whose ?1 is the first value. It is prepared once and then found by its
 * address, so `sql` must be static. Texts are borrowed until ow_rows_end(), which must be called
 * and is where any failure shows. */
struct ow_rows *ow_sql_query(struct ow_store *store, const char *sql, const struct ow_value *values,
                             size_t count);
bool ow_rows_next(struct ow_rows *rows);
int64_t ow_rows_number(struct ow_rows *rows, int column);
const char *ow_rows_text(struct ow_rows *rows, int column); /* Until the next row; never NULL. */
void ow_rows_add_bytes(struct ow_rows *rows, int column, struct ow_text *out);
enum ow_code ow_rows_end(struct ow_rows *rows, struct ow_error *err);

/* Runs a statement that writes. Its failure may show only at a later call, or at the end of the
 * transaction. */
enum ow_code ow_sql_run(struct ow_store *store, const char *sql, const struct ow_value *values,
                        size_t count, struct ow_error *err);

/* Adds a row, with a value for each column in the table's order. `table` must be static. Rows may
 * be gathered, until a statement that could see them. */
enum ow_code ow_sql_insert(struct ow_store *store, const char *table, const struct ow_value *values,
                           size_t count, struct ow_error *err);

/* As ow_sql_run(), for a statement that touches no table but `table`, so that rows for the others
 * can still be gathered. The transaction is spoiled unless it changes exactly one row. */
enum ow_code ow_sql_change_one(struct ow_store *store, const char *table, const char *sql,
                               const struct ow_value *values, size_t count, struct ow_error *err);

/* The newest operation's. On PostgreSQL, a serial that was drawn may never be used. */
int64_t ow_store_last_serial(struct ow_store *store);
