/* The locks of a transaction, and its first questions, in the round trip that begins it.
 *
 * Work that names its locks shares the write lock, and only tries for its own. So no transaction
 * waits while it holds some, and a process that stalls keeps only those from the others. */
#include "base/json_write.h"
#include "ledger/postgres/session.h"

#define LISTED(type) "(SELECT json_array_elements_text(?1::json)::" type " AS item) AS listed"

static bool names_all_locks(const struct ow_group *group)
{
    for (size_t i = 0; group && i < group->count; i++)
        if (group->hints[i].locks.count == 0)
            return false;
    return group != NULL;
}

/* Takes `list`. */
static struct ow_rows *ask(struct ow_store *store, const char *sql, json_t *list)
{
    char *text = json_array_size(list) > 0 ? ow_json_write(list) : NULL;
    struct ow_rows *rows = text ? ow_sql_query(store, sql, OW_VALUES(OW_TEXT(text))) : NULL;
    free(text);
    json_decref(list);
    return rows;
}

struct ow_pg_questions ow_pg_ask_for(struct ow_postgres *pg, const struct ow_group *group)
{
    static const char refused[] =
        "SELECT item FROM " LISTED("bigint") " WHERE NOT pg_try_advisory_xact_lock("
                                             "(item >> 31)::int, (item & 2147483647)::int)";
    /* A serial is drawn for each, and after the locks, so that what is related is in order. */
    static const char new_ids[] = "SELECT item, nextval('operation_serial') FROM " LISTED(
        "text") " WHERE NOT EXISTS (SELECT FROM operation WHERE id = item)";
    static const char heads[] = "SELECT serial, entries, driver, lease_end_at FROM " LISTED(
        "bigint") " JOIN operation ON serial = item";
    struct ow_store *store = &pg->store;
    store->has_company = names_all_locks(group);
    ow_pg_command(pg, store->has_company ? "SELECT pg_advisory_xact_lock_shared(" OW_PG_WRITE_LOCK
                                           ")"
                                         : "SELECT pg_advisory_xact_lock(" OW_PG_WRITE_LOCK ")");
    json_t *keys = json_array();
    json_t *ids = json_array();
    json_t *serials = json_array();
    for (size_t i = 0; group && i < group->count; i++) {
        const struct ow_hint *hint = &group->hints[i];
        for (size_t j = 0; store->has_company && j < hint->locks.count; j++)
            json_array_append_new(keys, json_integer(hint->locks.keys[j]));
        if (hint->serial)
            json_array_append_new(serials, json_integer(hint->serial));
        else if (hint->id) /* One that is no UTF-8 is left out. */
            json_array_append_new(ids, json_string(hint->id));
    }
    struct ow_pg_questions questions = {.refused = ask(store, refused, keys)};
    questions.new_ids = ask(store, new_ids, ids);
    questions.heads = ask(store, heads, serials);
    return questions;
}

static void add_key(json_t *set, int64_t key, json_t *value)
{
    json_object_setn_new_nocheck(set, (const char *)&key, sizeof key, value);
}

/* Work that is blocked blocks later work that shares a lock with it, which keeps their order. */
static bool mark_blocked(struct ow_rows *refused, struct ow_group *group)
{
    json_t *busy = json_object();
    while (ow_rows_next(refused))
        add_key(busy, ow_rows_number(refused, 0), json_true());
    ow_pg_reset(refused);
    for (size_t i = 0; i < group->count; i++) {
        const struct ow_locks *locks = &group->hints[i].locks;
        group->is_blocked[i] = false;
        for (size_t j = 0; j < locks->count; j++)
            if (json_object_getn(busy, (const char *)&locks->keys[j], sizeof *locks->keys))
                group->is_blocked[i] = true;
        for (size_t j = 0; group->is_blocked[i] && j < locks->count; j++)
            add_key(busy, locks->keys[j], json_true());
    }
    bool is_any = json_object_size(busy) > 0;
    json_decref(busy);
    return is_any;
}

bool ow_pg_read_answers(struct ow_postgres *pg, struct ow_pg_questions questions,
                        struct ow_group *group)
{
    ow_prefetch_clear(&pg->store);
    struct ow_prefetch known = pg->store.prefetch =
        (struct ow_prefetch){json_object(), json_object()};
    for (struct ow_rows *rows = questions.new_ids; rows && ow_rows_next(rows);) {
        json_object_set(known.new_ids, ow_rows_text(rows, 0), json_true());
        ow_serials_add(&pg->drawn, ow_rows_number(rows, 1));
    }
    ow_serials_keep_newest(&pg->drawn, SIZE_MAX);
    for (struct ow_rows *rows = questions.heads; rows && ow_rows_next(rows);)
        add_key(known.heads, ow_rows_number(rows, 0),
                json_pack("[III]", (json_int_t)ow_rows_number(rows, 1),
                          (json_int_t)ow_rows_number(rows, 2),
                          (json_int_t)ow_rows_number(rows, 3)));
    if (questions.new_ids)
        ow_pg_reset(questions.new_ids);
    if (questions.heads)
        ow_pg_reset(questions.heads);
    return questions.refused && mark_blocked(questions.refused, group);
}

int64_t ow_pg_next_serial(struct ow_store *store)
{
    struct ow_serials *drawn = &ow_postgres_of(store)->drawn;
    return drawn->count > 0 ? drawn->values[--drawn->count]
                            : ow_sql_number(store, "SELECT nextval('operation_serial')");
}
