/* Inserts are gathered, and each table's go as one statement with an array for each column.
 * That costs the server a fraction of what a statement for each row does. */
#include <assert.h>
#include <endian.h>
#include <string.h>

#include "ledger/postgres/session.h"

enum { BATCH_BYTES_MAX = 1 << 20, ROW_COUNT_AT = 12 };

struct ow_pg_batch {
    char *sql;
    size_t rows;
    size_t bytes;
    struct ow_pg_parameters arrays; /* Its `bytes` and `lengths` are set when it is sent. */
    struct ow_text columns[OW_PG_VALUES_MAX];
};

struct ow_pg_batch *ow_pg_batch_new(const char *table, size_t count)
{
    char *list = ow_sql_placeholders(count);
    struct ow_pg_batch *batch = ow_alloc(1, sizeof *batch);
    batch->sql = ow_format("INSERT INTO %s SELECT * FROM unnest(%s)", table, list);
    batch->arrays.count = count;
    free(list);
    return batch;
}

static void empty(struct ow_pg_batch *batch)
{
    for (size_t i = 0; i < batch->arrays.count; i++)
        ow_text_free(&batch->columns[i]);
    batch->rows = batch->bytes = 0;
}

void ow_pg_batch_free(struct ow_pg_batch *batch)
{
    if (!batch)
        return;
    empty(batch);
    free(batch->sql);
    free(batch);
}

static void add_word(struct ow_text *array, uint32_t word)
{
    word = htobe32(word);
    ow_text_add_bytes(array, (const char *)&word, sizeof word);
}

/* The binary form: dimensions, flags, the elements' type, their number and the first index. */
static void start_array(struct ow_pg_batch *batch, size_t column, Oid type)
{
    const uint32_t header[] = {1, 0, type, 0, 1};
    for (size_t i = 0; i < OW_COUNT(header); i++)
        add_word(&batch->columns[column], header[i]);
    batch->arrays.types[column] = type == OW_PG_BIGINT ? OW_PG_BIGINTS
                                  : type == OW_PG_TEXT ? OW_PG_TEXTS
                                                       : OW_PG_BYTEAS;
}

static void send_batch(struct ow_postgres *pg, struct ow_pg_statement *statement)
{
    struct ow_pg_batch *batch = statement->batch;
    uint32_t rows = htobe32((uint32_t)batch->rows);
    for (size_t i = 0; i < batch->arrays.count; i++) {
        memcpy(batch->columns[i].bytes + ROW_COUNT_AT, &rows, sizeof rows);
        batch->arrays.bytes[i] = batch->columns[i].bytes;
        batch->arrays.lengths[i] = (int)batch->columns[i].length;
    }
    ow_pg_execute(pg, statement, batch->sql, OW_SQL_WRITE, &batch->arrays);
    empty(batch);
}

void ow_pg_batch_add(struct ow_postgres *pg, struct ow_pg_statement *statement,
                     const struct ow_pg_parameters *row)
{
    struct ow_pg_batch *batch = statement->batch;
    for (size_t i = 0; i < row->count; i++) {
        assert(row->bytes[i]); /* No column takes NULL. */
        if (batch->rows == 0)
            start_array(batch, i, row->types[i]);
        add_word(&batch->columns[i], (uint32_t)row->lengths[i]);
        ow_text_add_bytes(&batch->columns[i], row->bytes[i], (size_t)row->lengths[i]);
        batch->bytes += (size_t)row->lengths[i];
    }
    batch->rows++;
    if (batch->bytes >= BATCH_BYTES_MAX)
        send_batch(pg, statement);
}

void ow_pg_send_batches(struct ow_postgres *pg, const char *table)
{
    for (const struct ow_rows *rows = pg->store.statements; rows; rows = rows->next) {
        struct ow_pg_statement *statement = rows->statement;
        if (statement && statement->batch && statement->batch->rows > 0 &&
            (!table || ow_same(table, rows->table)))
            send_batch(pg, statement);
    }
}
