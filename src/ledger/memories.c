/* What outlives an operation: denials, subjects and targets. */
#include "base/json_write.h"
#include "ledger/columns.h"

#define DENIAL_NAMES(denial) \
    OW_TEXT((denial)->destination), OW_TEXT((denial)->intent), OW_TEXT((denial)->step), \
        OW_TEXT((denial)->route), OW_TEXT((denial)->scope)

enum ow_code ow_store_denials_of(struct ow_store *store, const struct ow_denial *like, json_t **out,
                                 struct ow_error *err)
{
    static const char sql[] = "SELECT step, route, place FROM denial WHERE destination = ?1 AND "
                              "intent = ?2 AND scope = ?3";
    struct ow_rows *rows = ow_sql_query(
        store, sql,
        OW_VALUES(OW_TEXT(like->destination), OW_TEXT(like->intent), OW_TEXT(like->scope)));
    *out = json_array();
    while (ow_rows_next(rows))
        json_array_append_new(*out, json_pack("{ss ss sI}", "step", ow_rows_text(rows, 0), "route",
                                              ow_rows_text(rows, 1), "position",
                                              (json_int_t)ow_rows_number(rows, 2)));
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_denials(struct ow_store *store, const struct ow_intent *intent, size_t limit,
                              json_t **out, struct ow_error *err)
{
    static const char sql[] = "SELECT step, route, scope FROM denial WHERE destination = ?1 AND "
                              "intent = ?2 AND step <> '' ORDER BY scope, step, route LIMIT ?3";
    struct ow_rows *rows = ow_sql_query(
        store, sql,
        OW_VALUES(OW_TEXT(intent->destination), OW_TEXT(intent->name), OW_NUMBER(limit)));
    *out = json_array();
    while (ow_rows_next(rows))
        json_array_append_new(*out,
                              json_pack("{ss ss ss}", "step", ow_rows_text(rows, 0), "route",
                                        ow_rows_text(rows, 1), "scope", ow_rows_text(rows, 2)));
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_set_denial(struct ow_store *store, const struct ow_denial *denial,
                                 bool stands, struct ow_error *err)
{
    static const char insert[] =
        "INSERT INTO denial (destination, intent, step, route, scope, place) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO NOTHING";
    static const char delete[] = "DELETE FROM denial WHERE destination = ?1 AND intent = ?2 AND "
                                 "step = ?3 AND route = ?4 AND scope = ?5";
    return stands ? ow_sql_run(store, insert,
                               OW_VALUES(DENIAL_NAMES(denial), OW_NUMBER(denial->position)), err)
                  : ow_sql_run(store, delete, OW_VALUES(DENIAL_NAMES(denial)), err);
}

enum ow_code ow_store_subject(struct ow_store *store, const struct ow_subject *subject,
                              json_t **out, struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(
        store, "SELECT memory FROM subject WHERE destination = ?1 AND intent = ?2 AND name = ?3",
        OW_VALUES(OW_TEXT(subject->destination), OW_TEXT(subject->intent), OW_TEXT(subject->name)));
    if (ow_rows_only_json(rows, out, err) != OW_OK)
        return err->code;
    if (!*out)
        *out = json_object();
    return OW_OK;
}

enum ow_code ow_store_set_subject(struct ow_store *store, const struct ow_subject *subject,
                                  const json_t *memory, struct ow_error *err)
{
    static const char sql[] =
        "INSERT INTO subject (destination, intent, name, memory) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (destination, intent, name) DO UPDATE SET memory = ?4 "
        "WHERE subject.memory <> ?4";
    char *text = ow_json_write(memory);
    const struct ow_value values[] = {OW_TEXT(subject->destination), OW_TEXT(subject->intent),
                                      OW_TEXT(subject->name), OW_TEXT(text)};
    enum ow_code code = ow_sql_run(store, sql, values, OW_COUNT(values), err);
    free(text);
    return code;
}

enum ow_code ow_store_has_subjects(struct ow_store *store, const char *destination, bool *found,
                                   struct ow_error *err)
{
    struct ow_rows *rows =
        ow_sql_query(store, "SELECT 1 FROM subject WHERE destination = ?1 LIMIT 1",
                     OW_VALUES(OW_TEXT(destination)));
    *found = ow_rows_next(rows);
    return ow_rows_end(rows, err);
}

static const struct ow_subject the_ledger = {"", "", ""};

enum ow_code ow_store_restoration(struct ow_store *store, struct ow_restoration *out,
                                  struct ow_error *err)
{
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(store, &the_ledger, &memory, err);
    *out = (struct ow_restoration){json_integer_value(json_object_get(memory, "restored_at")),
                                   json_is_true(json_object_get(memory, "has_gap"))};
    json_decref(memory);
    return code;
}

enum ow_code ow_store_set_restoration(struct ow_store *store, struct ow_restoration restoration,
                                      struct ow_error *err)
{
    json_t *memory = json_pack("{sI sb}", "restored_at", (json_int_t)restoration.at, "has_gap",
                               restoration.has_gap);
    enum ow_code code = ow_store_set_subject(store, &the_ledger, memory, err);
    json_decref(memory);
    return code;
}

enum ow_code ow_store_target(struct ow_store *store, const char *destination, char **out,
                             struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, "SELECT target FROM destination WHERE name = ?1",
                                        OW_VALUES(OW_TEXT(destination)));
    *out = ow_rows_next(rows) ? ow_copy(ow_rows_text(rows, 0)) : NULL;
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_set_target(struct ow_store *store, const char *destination,
                                 const char *target, bool is_first, struct ow_error *err)
{
    static const char sql[] =
        "INSERT INTO destination (name, target) VALUES (?1, ?2) "
        "ON CONFLICT (name) DO UPDATE SET target = ?2 WHERE destination.target = ?2 OR ?3 = 0";
    return ow_sql_change_one(store, "destination", sql,
                             OW_VALUES(OW_TEXT(destination), OW_TEXT(target), OW_NUMBER(is_first)),
                             err);
}
