/* Prepared statements. Values go both ways in the binary format. */
#include <assert.h>
#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "ledger/postgres/session.h"

enum { BINARY = 1 };

/* Parameters, and the memory that some of them point into. */
struct encoding {
    struct ow_pg_parameters parameters;
    uint64_t numbers[OW_PG_VALUES_MAX];
    char *mended[OW_PG_VALUES_MAX];
};

static void add_parameter(struct ow_pg_parameters *all, Oid type, const void *bytes, size_t length)
{
    all->types[all->count] = type;
    all->bytes[all->count] = bytes;
    all->lengths[all->count++] = (int)length;
}

static void encode(struct encoding *encoding, const struct ow_value *value)
{
    struct ow_pg_parameters *all = &encoding->parameters;
    size_t i = all->count;
    if (value->bytes) {
        add_parameter(all, OW_PG_BYTEA, ow_text_string(value->bytes), value->bytes->length);
    } else if (value->is_text) {
        const char *text = value->text;
        /* Somebody seeks a name that is no text. The server would fail the whole group for that. */
        if (text && text[ow_utf8_prefix(text, strlen(text))])
            text = encoding->mended[i] = ow_excerpt(text, strlen(text), SIZE_MAX);
        add_parameter(all, OW_PG_TEXT, text, text ? strlen(text) : 0);
    } else {
        encoding->numbers[i] = htobe64((uint64_t)value->number);
        add_parameter(all, OW_PG_BIGINT, &encoding->numbers[i], sizeof encoding->numbers[i]);
    }
}

static struct ow_pg_statement *statement_of(struct ow_rows *rows, enum ow_statement_kind kind,
                                            size_t count)
{
    if (!rows->statement) {
        struct ow_pg_statement *statement = rows->statement = ow_alloc(1, sizeof *statement);
        snprintf(statement->name, sizeof statement->name, "s%zu",
                 ++ow_postgres_of(rows->store)->statement_count);
        statement->batch = kind == OW_SQL_INSERT ? ow_pg_batch_new(rows->table, count) : NULL;
    }
    return rows->statement;
}

static void prepare(struct ow_postgres *pg, struct ow_pg_statement *statement, const char *sql,
                    enum ow_statement_kind kind, const struct ow_pg_parameters *all)
{
    /* The server itself must fail a wrong count of rows, since COMMIT is sent along. */
    char *spelled = kind != OW_SQL_WRITE_ONE
                        ? ow_copy(sql)
                        : ow_format("WITH changed AS (%s RETURNING 1)"
                                    " SELECT 1 / (count(*) = 1)::int FROM changed",
                                    sql);
    for (char *at = spelled; (at = strchr(at, '?'));) /* Here a placeholder is $1. */
        *at = '$';
    statement->is_prepared = true;
    ow_pg_expect(
        pg, PQsendPrepare(pg->connection, statement->name, spelled, (int)all->count, all->types),
        (struct ow_pg_pending){.statement = statement, .is_preparation = true});
    free(spelled);
}

void ow_pg_execute(struct ow_postgres *pg, struct ow_pg_statement *statement, const char *sql,
                   enum ow_statement_kind kind, const struct ow_pg_parameters *parameters)
{
    if (!statement->is_prepared && !ow_store_is_spoiled(&pg->store))
        prepare(pg, statement, sql, kind, parameters);
    if (ow_store_is_spoiled(&pg->store))
        return;
    int formats[OW_PG_VALUES_MAX];
    for (size_t i = 0; i < parameters->count; i++) {
        formats[i] = BINARY;
        pg->pending_bytes += (size_t)parameters->lengths[i];
    }
    statement->row = -1;
    ow_pg_expect(pg,
                 PQsendQueryPrepared(pg->connection, statement->name, (int)parameters->count,
                                     parameters->bytes, parameters->lengths, formats, BINARY),
                 (struct ow_pg_pending){.statement = statement, .kind = kind});
}

void ow_pg_start(struct ow_rows *rows, enum ow_statement_kind kind, const struct ow_value *values,
                 size_t count)
{
    struct ow_postgres *pg = ow_postgres_of(rows->store);
    struct ow_pg_statement *statement = statement_of(rows, kind, count);
    struct encoding encoding = {0};
    assert(count <= OW_PG_VALUES_MAX);
    for (size_t i = 0; i < count; i++)
        encode(&encoding, &values[i]);
    if (statement->batch) {
        ow_pg_batch_add(pg, statement, &encoding.parameters);
    } else {
        ow_pg_send_batches(pg, rows->table);
        ow_pg_execute(pg, statement, rows->sql, kind, &encoding.parameters);
    }
    for (size_t i = 0; i < count; i++)
        free(encoding.mended[i]);
    statement->is_asked = kind == OW_SQL_QUERY;
}

/* Queries that are started before any is read share one round trip. */
static void await_result(const struct ow_rows *rows)
{
    struct ow_pg_statement *statement = rows->statement;
    if (statement->is_asked && !statement->result)
        ow_pg_round_trip(ow_postgres_of(rows->store));
    statement->is_asked = false;
}

bool ow_pg_next(struct ow_rows *rows)
{
    struct ow_pg_statement *statement = rows->statement;
    await_result(rows);
    return ++statement->row < PQntuples(statement->result);
}

static size_t length_of(const struct ow_rows *rows, int column)
{
    const struct ow_pg_statement *statement = rows->statement;
    return (size_t)PQgetlength(statement->result, statement->row, column);
}

const char *ow_pg_text(struct ow_rows *rows, int column)
{
    const struct ow_pg_statement *statement = rows->statement;
    return PQgetvalue(statement->result, statement->row, column);
}

/* An integer of any width, or a truth value; 0 for NULL. */
int64_t ow_pg_number(struct ow_rows *rows, int column)
{
    const unsigned char *bytes = (const unsigned char *)ow_pg_text(rows, column);
    size_t length = length_of(rows, column);
    uint64_t number = bytes[0] > INT8_MAX ? UINT64_MAX : 0;
    assert(length <= sizeof number);
    for (size_t i = 0; i < length; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

void ow_pg_add_bytes(struct ow_rows *rows, int column, struct ow_text *out)
{
    ow_text_add_bytes(out, ow_pg_text(rows, column), length_of(rows, column));
}

void ow_pg_reset(struct ow_rows *rows)
{
    struct ow_pg_statement *statement = rows->statement;
    if (!statement)
        return;
    await_result(rows);
    PQclear(statement->result);
    statement->result = NULL;
}
