/* How values become columns and back. These are part of the format: see format.c. */
#pragma once

#include "ledger/database.h"

/* An entry's key is its operation's serial times this, plus its index in the evidence. */
#define OW_ENTRIES_MAX (INT64_C(1) << 24)

/* The conditions of the partial indexes. A query gets such an index only by repeating its words. */
#define OW_IS_OPEN "marks & 1 <> 0"
#define OW_IS_CLOSED "marks & 1 = 0"
#define OW_HAS_CALLER "caller <> '" OW_LOCAL_CALLER "'"
#define OW_NEEDS_OPERATOR "marks & 4 <> 0"
#define OW_IS_UNSETTLED "marks & 8 <> 0"
#define OW_IS_UNHEARD "marks & 256 <> 0"
#define OW_HAS_LIKENESS "likeness <> 0"
#define OW_HAS_SUBJECT "subject <> ''"
#define OW_IS_STAMPED "changed <> 0"
#define OW_IS_ABANDONED "marks & 9 = 8"
#define OW_IS_RUNNING "marks & 2 <> 0"
#define OW_IS_AWAITED "marks & 1024 <> 0"
/* The states 3, 9 and 12. For IN, SQLite would build a table at every write. */
#define OW_IS_CONTESTED "(4616 >> state) & 1 = 1 AND " OW_HAS_LIKENESS
#define OW_UNEXPLAINED "((marks >> 11) & 1)"
#define OW_AWAITING_WORKER "(((marks >> 10) & 1) * driver)" /* Or 0. */

/* A short hash of the destination, intent, subject and version. Two fingerprints may share one. */
int64_t ow_likeness(const struct ow_identity *identity);

/* Reads a column of JSON. The caller owns `*out`. */
enum ow_code ow_rows_json(struct ow_rows *rows, int column, json_t **out, struct ow_error *err);

/* Reads the JSON in the first column of the first row, and ends `rows`. With no row it is NULL. */
enum ow_code ow_rows_only_json(struct ow_rows *rows, json_t **out, struct ow_error *err);

/* Moves PostgreSQL's sequence past the serials that are there. */
#define OW_PG_PASS_SERIALS \
    "SELECT setval('operation_serial', coalesce(max(serial), 0) + 1, false) FROM operation"
