/* Copying the tables of format.c, row by row, between any two kinds of database. */
#include <assert.h>
#include <string.h>

#include "ledger/changes.h"
#include "ledger/columns.h"
#include "ledger/upkeep/whole.h"

enum { COLUMNS_MAX = OW_OPERATION_COLUMNS };

struct table {
    const char *name;
    const char *types; /* A letter for each column: number, text or bytes. */
    const char *any;
    const char *select;
    const char *first_select; /* For the first format, if it differs. */
    int64_t since_format;     /* 0 for the first. */
    bool is_stamped; /* Anew, in a last column: one database's stamps mean nothing in another. */
    bool is_paged;   /* PostgreSQL gives a query's rows all at once, so long tables go in pages. */
};

#define TABLE(name_, types_, rest) \
    .name = (name_), .types = (types_), .any = "SELECT 1 FROM " name_ " LIMIT 1", \
    .select = "SELECT * FROM " name_ rest
#define PAGED(name, types, key, rows) \
    TABLE(name, types, " WHERE " key " > ?1 ORDER BY " key " LIMIT " #rows), .is_paged = true

static const struct table tables[] = {
    {PAGED("operation", "nnnnnnnntttttt", "serial", 1000), .is_stamped = true},
    {PAGED("evidence", "nt", "place", 1000)},
    {PAGED("content", "nt", "serial", 16)},
    {PAGED("answer", "nnnb", "serial", 16)},
    {TABLE("denial", "tttttn", ""), .first_select = "SELECT *, 0 FROM denial"},
    {TABLE("subject", "tttt", "")},
    {TABLE("destination", "tt", "")},
    {PAGED("part", "tnb", "digest", 2), .since_format = 2},
    {TABLE("part_use", "nt", ""), .since_format = 2},
};

bool ow_store_is_empty(struct ow_store *store)
{
    for (size_t i = 0; i < OW_COUNT(tables); i++)
        if (ow_sql_number(store, tables[i].any))
            return false;
    return true;
}

static enum ow_code copy_row(const struct table *table, struct ow_rows *row, struct ow_store *to,
                             struct ow_error *err)
{
    struct ow_value values[COLUMNS_MAX];
    struct ow_text bytes = {0}; /* No table has two such columns. */
    size_t count = strlen(table->types);
    assert(count <= COLUMNS_MAX);
    for (int i = 0; i < (int)count; i++) {
        if (table->types[i] == 'b')
            ow_rows_add_bytes(row, i, &bytes);
        values[i] = table->types[i] == 'n'   ? OW_NUMBER(ow_rows_number(row, i))
                    : table->types[i] == 't' ? OW_TEXT(ow_rows_text(row, i))
                                             : OW_BYTES(&bytes);
    }
    enum ow_code code = table->is_stamped ? ow_store_insert_stamped(to, values, err)
                                          : ow_sql_insert(to, table->name, values, count, err);
    ow_text_free(&bytes);
    return code;
}

/* Copies the rows after the key `*after`, and moves that on. */
static enum ow_code copy_page(const struct table *table, struct ow_store *from, struct ow_store *to,
                              struct ow_value *after, size_t *count, struct ow_error *err)
{
    const struct ow_value first = *after;
    const char *select =
        from->old_format == 1 && table->first_select ? table->first_select : table->select;
    struct ow_rows *rows = ow_sql_query(from, select, &first, table->is_paged);
    enum ow_code code = OW_OK;
    char *last_text = NULL;
    for (*count = 0; code == OW_OK && ow_rows_next(rows); ++*count) {
        if (after->is_text) {
            free(last_text);
            last_text = ow_copy(ow_rows_text(rows, 0));
        } else {
            after->number = ow_rows_number(rows, 0);
        }
        code = copy_row(table, rows, to, err);
    }
    if (ow_rows_end(rows, err) != OW_OK)
        code = err->code;
    free((char *)after->text);
    after->text = last_text;
    return code;
}

static enum ow_code copy_table(const struct table *table, struct ow_store *from,
                               struct ow_store *to, struct ow_error *err)
{
    struct ow_value after = table->types[0] == 't' ? OW_TEXT(ow_copy("")) : OW_NUMBER(0);
    size_t count = 0;
    enum ow_code code = OW_OK;
    do
        code = copy_page(table, from, to, &after, &count, err);
    while (code == OW_OK && table->is_paged && count > 0);
    free((char *)after.text);
    return code;
}

enum ow_code ow_store_copy(struct ow_store *from, struct ow_store *to, struct ow_error *err)
{
    for (size_t i = 0; i < OW_COUNT(tables); i++)
        if ((!from->old_format || from->old_format >= tables[i].since_format) &&
            copy_table(&tables[i], from, to, err) != OW_OK)
            return err->code;
    if (to->backend->is_remote)
        ow_sql_number(to, OW_PG_PASS_SERIALS);
    return ow_store_outcome(to, err);
}
